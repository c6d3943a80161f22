"""Methods that compare walks frame by frame."""
