"""Feeds the pipeline from files: finds recordings among them, and shares out the work so that it can be resumed."""
