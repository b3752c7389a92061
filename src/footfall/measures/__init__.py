"""Counts and rates in bins of time."""
