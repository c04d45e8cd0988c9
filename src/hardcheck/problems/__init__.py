"""Formulas, hypergraphs, data sets and networks, each with its witness check and its Z3 encoding."""
