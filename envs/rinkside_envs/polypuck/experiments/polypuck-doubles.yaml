# One policy plays both paddles of a side, against two of PolyPuck's strongest bot.
# These are also the defaults of any other experiment on the doubles.
game: polypuck-doubles
opponent: goap
stop: {steps: 20e6, seconds: 300}
link: {delay_steps: 4e6}
model: {critic: shared}
ppo: {lr: 4e-3, discount: 0.985, gae_lambda: 0.75, entropy: 0.015, value_loss: 2}
