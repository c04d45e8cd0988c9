"""Argument parsing, printing and the prompt. No mathematics lives here."""
