"""The catalogue of identities and bounds, by topic.

Three common errors are beyond any finite computation. For "the perceptron decides separability in polynomial time",
the catalogue refutes a bound of d^4 updates. For "the alignment of a single-index link has order d^(k/2)", it refutes
that the top eigenvalue for f(x) = x is at least 1/(10 sqrt(d)). For "an RKHS is the range of its kernel operator" (it
is that of the square root), it has nothing, since in finite dimension the two agree.
"""
