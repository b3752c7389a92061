"""Turns any detector's boxes into people."""
