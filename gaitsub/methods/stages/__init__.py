"""What comes before a discriminant: distorted copies of the samples, and descriptions of their shape."""
