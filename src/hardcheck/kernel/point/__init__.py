"""The checker of points: a statement is false, or has no value, at one point of its domain."""
