"""Walks, and the rows of samples that belong to each."""
