"""Many photos: finding them, inspecting them, and the survey folder."""
