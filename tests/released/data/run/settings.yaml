game: polypuck
command: []
hosts: []
opponent: {self: 1.0, keeper: 1.0}
options: {goals_to_win: 3.0, seconds: 5.0, block_columns: 4.0}
rewards: {puck_side: 0.02, block_damage: 0.05, block_loss: -0.05, goal: 0.5, win: 
    0.0, touch: 0.0}
seed: 1
stop: {steps: 30000}
workers: auto
matches_per_worker: 32
model:
  hidden: [8, 8]
  precision: auto
ppo: {lr: 0.005, epochs: 2, horizon: 16, batch: 512, minibatch: 128, discount: 
    0.95, gae_lambda: 0.8, clip: 0.2, entropy: 0.002, value_loss: 0.5, 
    max_gradient: 0.5, decay_steps: 12000000, decay_floor: 0.05}
link: {max_delay: 0.7, delay_steps: 4000000}
checkpoint: {seconds: 30.0, keep: 1}
exam: {opponent: auto, matches: 8, seconds: 60.0}
league: {pool: 2, snapshot_steps: 8000}
curriculum:
- until: {steps: 4000}
  opponent: idle
  options: {}
  rewards: {}
learner:
  device: auto
  resources: {}
