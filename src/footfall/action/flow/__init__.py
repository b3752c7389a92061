"""Dense optical flow: Brox's energy, local jets and DIS behind one function."""
