# Random reward weights, each with two seeds. Only the better half goes on after each round.
game: polypuck
stop: {steps: 8e6}
sweep:
  search: random
  samples: 8
  seeds: 2
  early_stopping: true
  parameters:
    rewards.puck_side: {low: 0, high: 0.05}
    rewards.block_damage: {low: 0.005, high: 0.5, log: true}
    rewards.touch: [0, 0.02]
