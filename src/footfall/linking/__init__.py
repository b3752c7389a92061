"""Joins the pieces of one person's track, whichever tracker broke it."""
