"""`studio`."""

VERBS = ()
