"""The search for a point at which a statement is false or has no value."""
