"""Instance families and the solver benchmark."""
