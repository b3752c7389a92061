"""Finds people in frames, with no trained weights."""
