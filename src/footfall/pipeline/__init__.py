"""Wires the stages together: sources to people, and people to a Result."""
