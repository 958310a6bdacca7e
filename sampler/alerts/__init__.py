"""When to page: the statistic, and the rules and dashboards that are generated from the config."""
