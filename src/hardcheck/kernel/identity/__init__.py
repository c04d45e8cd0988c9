"""The checker of proofs.

Read it in this order: polynomial, terms, logic, table, calculus, measures, translate, rules, operators, checker.
"""
