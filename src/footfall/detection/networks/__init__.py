"""Neural networks that find people in one picture."""
