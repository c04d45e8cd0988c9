"""The catalogue of identities and bounds, by topic."""
