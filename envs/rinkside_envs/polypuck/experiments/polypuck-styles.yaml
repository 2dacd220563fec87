# One bot whose style you set after training: rinkside eval RUN --set aggression=1 --set activity=0
game: polypuck
stop: {steps: 20e6, seconds: 400}
sliders:
  aggression: {block_damage: [-0.05, 0.1]}  # spares the rival's wall, or goes for it
  activity: {touch: [-0.15, 0.25]}  # lets the puck come to it, or handles it all the time
