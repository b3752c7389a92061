"""What there is to find in tracks that have no labels."""
