# Teaches a bot to beat the keeper at Puck and Blocks: rinkside train envs/godot/example.yaml
godot: .
opponent: keeper
rewards: {win: 1, broken: 0.3, lost: -0.3}
matches_per_worker: 128
stop: {steps: 3e6, seconds: 280}
ppo: {decay_steps: 3e6}
