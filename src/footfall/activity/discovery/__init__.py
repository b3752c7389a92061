"""Find regimes, routes and likely zones in tracks that have no labels."""
