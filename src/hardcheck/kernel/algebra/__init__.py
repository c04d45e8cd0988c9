"""Terms and facts: what the steps of a proof speak of."""
