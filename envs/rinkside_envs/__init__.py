"""Games, the process that hosts them, and the batched environment that plays them."""
