"""Motion regimes and segmentation, after Nascimento, Figueiredo and Marques (HAREM 2005)."""
