# Does PolyPuck need its shaped reward, and at which learning rate? Eight trials.
game: polypuck
stop: {steps: 5e6}
ppo: {decay_steps: 5e6}
sweep:
  search: grid
  parameters:
    ppo.lr: [5e-4, 1e-3, 2e-3, 4e-3]
    rewards.puck_side: [0, 0.002]
