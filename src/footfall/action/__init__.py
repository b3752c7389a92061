"""Recognise body actions, with motion descriptors from optical flow and a multi-channel SVM."""
