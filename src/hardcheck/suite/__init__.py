"""Finds claims, runs them and writes reports."""
