"""Reductions between problems, for all sizes; and that one formula or graph has no solution."""
