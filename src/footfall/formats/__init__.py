"""Track files and data frames, in and out."""
