# The defaults for games that describe themselves: Godot, C# and Gymnasium.
game: external
stop: {seconds: 90}
matches_per_worker: 64
link: {max_delay: 0}
ppo: {lr: 1e-3, epochs: 4, batch: 4096, minibatch: 512, discount: 0.99, gae_lambda: 0.95, decay_steps: 4e6}
