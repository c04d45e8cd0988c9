"""Finds the steps that prove what the kernel demands of a reduction: a tableau for quantifiers and sums."""
