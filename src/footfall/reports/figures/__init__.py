"""A result's charts and maps as Matplotlib figures, for papers and slides."""
