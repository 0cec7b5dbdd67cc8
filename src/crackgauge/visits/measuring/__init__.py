"""One pair of photos, in pixels: how far the sides of each crack moved, and which stretches are new."""
