"""Finds the calculations that a reply writes out, and redoes them."""
