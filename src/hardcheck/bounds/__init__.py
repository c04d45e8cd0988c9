"""Exponents, lower bounds and query oracles."""
