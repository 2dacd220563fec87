# A bot that does not lean on one opponent's habits. It learns the game from the built-in bots,
# then plays mostly its own past. About ten minutes on two cores.
game: polypuck
opponent: {self: 0.7, goap: 0.25, keeper: 0.05}
stop: {steps: 100e6, seconds: 580}
curriculum:
  - {opponent: goap, until: {win_rate: 0.6, steps: 8e6}}
league: {pool: 16, snapshot_steps: 3e6}
rewards: {puck_side: 0.01, goal: 1}
ppo: {lr: 3e-3, discount: 0.97, gae_lambda: 0.85, entropy: 0.003, decay_steps: 50e6}
