"""`report`."""

VERBS = ()
