"""Models from examples, and how good they are."""
