# Teaches a bot to beat the keeper at Puck and Blocks: rinkside train envs/godot/example.yaml
godot: .
opponent: keeper
rewards: {win: 1, broken: 0.5, lost: -0.5}
stop: {steps: 4e6, seconds: 280}
workers: 2  # Godot costs more than learning does, so it gets both of two cores
model: {hidden: [128, 64]}
ppo: {discount: 0.97, gae_lambda: 0.85, entropy: 0.001}
