"""Labelled images in their published layouts, and rendered cracks."""
