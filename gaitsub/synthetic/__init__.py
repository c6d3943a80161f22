"""Synthetic walkers, for the demo and the tests."""
