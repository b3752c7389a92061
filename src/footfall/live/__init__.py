"""Runs the engine on cameras that never stop, and stores and publishes what it finds."""
