"""Draws a Result as one HTML file that works offline."""
