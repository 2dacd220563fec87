# The moving brain: reach the rival, who stands still, with no needless jumps.
game: artillery
options: {mode: 1}
rewards: {progress: 0.03, jump: -0.05, win: 0.5, damage: 0, near_miss: 0, self_damage: 0, shot: 0}
stop: {steps: 2e6, seconds: 600}
ppo: {discount: 0.98}
