"""Exact trainers and the polynomial-time learners."""
