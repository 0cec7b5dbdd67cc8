"""Registering photos to each other, and counting each crack on a surface once."""
