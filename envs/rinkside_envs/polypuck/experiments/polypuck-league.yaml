# A bot that does not lean on one opponent's habits. It learns the game from the built-in bots,
# then plays mostly itself, and more for goals than for the puck's side. About ten minutes.
game: polypuck
opponent: {self: 0.8, goap: 0.18, keeper: 0.02}
stop: {steps: 100e6, seconds: 580}
curriculum:
  - {opponent: goap, rewards: {puck_side: 0.04}, until: {win_rate: 0.7, steps: 8e6}}
rewards: {puck_side: 0.005, goal: 1}
ppo: {lr: 3e-3, gae_lambda: 0.85}
