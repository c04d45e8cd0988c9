"""Counterexample search and proof search for statements. Nothing here is trusted with a proof."""
