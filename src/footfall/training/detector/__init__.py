"""Trains the person detector that is in the package. Only `network`, `loss`, `fit` and `export` need torch."""
