"""Models from examples."""
