"""Fit models to labelled examples, and score them."""
