"""What changed between visits: register, match the cracks, measure how far their sides moved."""
