"""Takes sampled conversations to the judges, apart from the flow of records."""
