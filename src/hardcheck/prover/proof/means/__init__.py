"""Expectations under arbitrary laws and of random vectors, which the kernel writes as Mean over one sample space.

`tactic.py` is the way in. It leaves goals in which each Mean has become a variable.
"""
