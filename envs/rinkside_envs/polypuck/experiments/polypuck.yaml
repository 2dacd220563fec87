# The default experiment: beat PolyPuck's strongest bot within three minutes on two cores.
# These are also the defaults of any other experiment on PolyPuck.
game: polypuck
opponent: goap
matches_per_worker: 1024
link: {delay_steps: 4e6}
ppo: {lr: 5e-3, horizon: 16, discount: 0.95, gae_lambda: 0.8, entropy: 0.002, decay_steps: 12e6}
