game: gym:Pendulum-v1
command: []
hosts: []
opponent: nobody
options: {}
rewards: {reward: 1.0}
seed: 1
stop: {steps: 30000}
workers: auto
matches_per_worker: 32
model:
  hidden: [8, 8]
  precision: auto
ppo: {lr: 0.001, epochs: 4, horizon: 16, batch: 512, minibatch: 128, discount: 
    0.99, gae_lambda: 0.95, clip: 0.2, entropy: 0.005, value_loss: 0.5, 
    max_gradient: 0.5, decay_steps: 4000000, decay_floor: 0.05}
link: {max_delay: 0.0, delay_steps: 0}
checkpoint: {seconds: 30.0, keep: 1}
exam: {opponent: auto, matches: 8, seconds: 60.0}
league: {pool: 16, snapshot_steps: 2000000}
curriculum: []
learner:
  device: auto
  resources: {}
