"""Draws a Result over its video."""
