"""What must survive a restart: offsets, tallies, masked conversations, verdicts and judge jobs."""
