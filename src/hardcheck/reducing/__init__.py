"""Reductions and embeddings, their checker, and the graph that they form."""
