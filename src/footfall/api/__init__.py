"""The verbs that `footfall` exports and the command calls."""
