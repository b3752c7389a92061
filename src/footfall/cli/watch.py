"""`watch`."""

VERBS = ()
