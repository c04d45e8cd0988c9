"""Exact numbers, and intervals around the others."""
