"""Methods that keep a sample as a matrix or a tensor, and project each of its modes."""
