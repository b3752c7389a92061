"""Reads and writes video: decoding, timestamps, file names, and blurring people."""
