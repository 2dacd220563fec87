# The default experiment: beat PolyPuck's strongest bot within three minutes on two cores.
# These are also the defaults of any other experiment on PolyPuck.
game: polypuck
opponent: goap
link: {delay_steps: 4e6}
model: {critic: shared}
ppo: {lr: 4e-3, discount: 0.985, gae_lambda: 0.75, entropy: 0.015, value_loss: 2}
