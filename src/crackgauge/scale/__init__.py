"""The sources of millimetres per pixel, and sizes on the surface."""
