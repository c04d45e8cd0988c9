"""The catalogue of reductions and embeddings, written against the public API alone."""
