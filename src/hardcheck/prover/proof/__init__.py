"""The search for proofs. Nothing here is trusted: the kernel replays what it finds."""
