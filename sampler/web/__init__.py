"""The drill-down: pages and JSON that lead from an alert to the conversations behind it."""
