"""Exact trainers and the polynomial-time learners.

A circuit is a set of rows whose two classes have convex hulls that meet. To decide whether sign units fit:

1. CaDiCaL shares the rows of the outer class among the planes. It sees only rows that were once the worst missed.
2. One warm HiGHS LP for each plane proposes weights or a circuit, which is confirmed in integers. A circuit becomes a
   clause for every plane. When a proposal cannot be confirmed, a simplex method in integers solves that one LP.
3. If the rows are sparse in a basis of their own, that basis is used, which undoes any affine disguise and shows many
   circuits at once. Otherwise the data is whitened.
4. Gradient descent takes turns with the exact search.

For the fewest errors, branch and cut on cores (`cover`) takes turns with a method for the model: `cones`, `terms`, or
Brouwer and Zimmermann's listing in `parities`. The first to meet the best hypothesis gives the proof.
"""
