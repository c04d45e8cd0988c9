"""The checker of proofs.

Read it in this order: polynomial, terms, logic, table, calculus, decay, measures, translate, rules, operators, checker.
"""
