# A bot that does not lean on one opponent's habits. It learns the game from a built-in bot,
# then plays mostly itself, and for goals rather than for damage. About ten minutes.
game: polypuck
opponent: {self: 0.9, goap: 0.1}
stop: {steps: 100e6, seconds: 580}
curriculum:
  - opponent: goap
    rewards: {puck_side: 0.02, block_damage: 0.05, block_loss: -0.05, goal: 0.5}
    until: {win_rate: 0.7, steps: 8e6}
rewards: {puck_side: 0.002, block_damage: 0.015, block_loss: -0.015, goal: 1}
ppo: {lr: 3e-3, discount: 0.99, gae_lambda: 0.85}
