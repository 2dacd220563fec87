"""Training, evaluation and the `rinkside` command."""
