# The firing brain: hit the rival with one shot, by aiming, loading and releasing.
game: artillery
options: {mode: 2}
# Losing costs nothing: a discounted loss would pay the bot for waiting until its turn runs out.
rewards: {damage: 0.03, near_miss: 0.5, self_damage: -0.03, shot: 1, win: 0, progress: 0, jump: 0}
stop: {steps: 4e6, seconds: 600}
