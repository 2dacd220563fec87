"""The training loop and a run's life. It imports no Ray."""
