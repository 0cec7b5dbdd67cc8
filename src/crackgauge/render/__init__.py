"""Pictures and charts of a result."""
