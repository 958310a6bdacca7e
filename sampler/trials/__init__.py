"""Reads what `compare` and `audit` are given."""
