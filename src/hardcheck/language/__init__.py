"""Text, unicode, LaTeX and SymPy to a statement tree, and back."""
