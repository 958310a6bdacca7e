"""What `judgewatch init` learns from a sample of records, and the config that it writes."""
