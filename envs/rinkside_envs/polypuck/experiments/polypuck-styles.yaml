# One bot whose style you set after training: rinkside eval RUN --set aggression=1 --set agility=0
game: polypuck
stop: {steps: 4e6, seconds: 400}
sliders:
  aggression: {fireball: [-0.1, 0.02]}  # plays only the puck, or shoots whenever it can
  agility: {dash: [-0.2, 0.02]}  # glides, or darts about
