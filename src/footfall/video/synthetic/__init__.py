"""A rendered shop front with scripted people, for the demo and the tests."""
