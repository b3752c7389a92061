"""Activities as patterns of regimes and places; a track is the chain of patterns that costs least."""
