"""Drives the sampler and the alerts' statistic in simulated time."""
