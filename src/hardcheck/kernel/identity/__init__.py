"""The checker of proofs. It builds on `algebra` and `functions.py`.

What a step may do: table, rules, calculus, decay, measures, operators, enclosure, checker.
What a statement means: arrays, properties, sampling, site, limits, expectations, scope, translate.
"""
