"""Replays certificates about training: that a hypothesis fits a data set, that none does, or how few errors suffice."""
