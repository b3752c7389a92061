"""Turns detections into people's tracks, and repairs the tracks that other trackers made."""
