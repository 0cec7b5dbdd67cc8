"""A series from a fixed camera: its frames, the cracks that their motion shows, and following those."""
