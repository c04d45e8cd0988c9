"""Limits, rates, series and improper integrals, by expansions with proved remainders as one variable grows.

Read it in this order: balls, scale, expansions, taylor, calls, eventually; then what is built on those: primitives,
recurrences, integrals, factorials, powerseries, series, values, comparisons, tactics.
"""
