"""The algorithms that the lower bounds are about, in floating point. No run proves or refutes anything."""
