"""Errors, limits, results, and the executor that runs work in killable workers."""
