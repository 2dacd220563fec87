# Four policies train side by side. After each round the worst copies the best, with changes.
game: polypuck
stop: {steps: 10e6}
ppo: {decay_floor: 1}  # the population finds its own schedule
sweep:
  search: pbt
  samples: 4
  rounds: 5
  parameters:
    ppo.lr: {low: 5e-4, high: 1e-2, log: true}
    rewards.puck_side: {low: 0, high: 0.05}
    rewards.block_damage: {low: 0.005, high: 0.5, log: true}
