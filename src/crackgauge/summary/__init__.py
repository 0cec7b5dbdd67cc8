"""A survey as every table, export and report sees it."""
