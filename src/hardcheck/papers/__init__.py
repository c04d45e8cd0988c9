"""Checks the displayed calculations of a LaTeX document. TeX is never run."""
