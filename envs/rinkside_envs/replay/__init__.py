"""Matches kept as their commands, with a snapshot now and then. Needs no pygame."""
