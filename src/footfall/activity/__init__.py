"""Find what each person did, as the chain of patterns of motion and place that fits their track at least cost."""
