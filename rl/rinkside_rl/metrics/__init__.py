"""Charts, the progress bar and the diagnosis."""
