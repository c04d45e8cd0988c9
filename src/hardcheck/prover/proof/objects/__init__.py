"""Proofs about vectors, matrices, sequences and arbitrary functions, which the kernel sees as function variables."""
