"""Finds people in frames: a network says who is a person, and motion says where and when to search."""
