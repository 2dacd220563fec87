"""Settings: their layers, their errors, and the part that each other package gets."""
