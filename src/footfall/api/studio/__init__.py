"""The studio: a local page for drawing zones, checking rows and teaching."""
