"""Takes a camera from frames or tracks to tables. A batch, a live run and the studio all run these same steps."""
