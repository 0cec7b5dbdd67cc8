"""Atomic files, our own JSON, and people's tables."""
