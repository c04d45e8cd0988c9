"""The exact evaluator. It is search-side code: what it finds is certified only once the kernel has replayed it."""
