"""Faults against three replicas on real Kafka and PostgreSQL. `make chaos` runs a long series."""
