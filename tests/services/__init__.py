"""Real services for tests, benchmarks and trials. Each listens on loopback only."""
