# A reward that goes wrong, and the sweep that mends it. docs/rewards.md walks through both.
game: artillery
options: {mode: 2}
rewards: {damage: 0.02, self_damage: -0.1, shot: -1, near_miss: 0, win: 0, progress: 0, jump: 0}
stop: {steps: 8e5}
exam: {matches: 500}
sweep:
  parameters:
    rewards.shot: [-1, -0.5, 0, 1]
