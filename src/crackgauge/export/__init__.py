"""One file a format, each a function of the results."""
