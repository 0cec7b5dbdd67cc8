"""Files to pixels and metadata."""
