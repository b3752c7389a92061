"""`export`."""

VERBS = ()
