"""CIN finds the cracked tiles, and swarm K-means the crack in them."""
