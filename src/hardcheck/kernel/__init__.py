"""Replays certificates: standard library only, no floats, no search, and no import from the rest of hardcheck."""
