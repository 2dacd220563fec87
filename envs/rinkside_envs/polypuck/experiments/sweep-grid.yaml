# Does PolyPuck need its shaped reward, and at which learning rate? Eight trials.
game: polypuck
stop: {steps: 5e6}
sweep:
  search: grid
  parameters:
    ppo.lr: [1e-3, 2.5e-3, 5e-3, 1e-2]
    rewards.puck_side: [0, 0.02]
