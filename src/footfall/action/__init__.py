"""Body actions: motion descriptors from optical flow, and a multi-channel SVM."""
