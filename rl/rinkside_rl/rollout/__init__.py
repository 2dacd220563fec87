"""Plays matches to fill batches, and chooses the opponents."""
