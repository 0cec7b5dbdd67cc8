"""From pixels to sizes on the surface, and their grades."""
