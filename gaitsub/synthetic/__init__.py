"""Synthetic walkers: three-dimensional bodies seen by a camera, for the demo and the built-in model.

Lengths are shares of the walker's stature, and angles are degrees. x points the way that they walk,
y up from the ground, and z to their right.
"""
