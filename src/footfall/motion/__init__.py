"""Tracks as evenly spaced, smoothed motion, in units of the scene's own walking speed."""
