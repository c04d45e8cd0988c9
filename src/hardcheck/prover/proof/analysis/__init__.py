"""Inequalities between numbers. Sample points say which subgoals are worth a proof, and only those are tried.

Read it in this order: samples, moves, then the moves (algebraic, squares, calculus, line, counting), then engine.
"""
