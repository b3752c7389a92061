"""What footfall keeps on disk: result and model folders, corrections, and the database of a live run."""
