# One bot whose style you set after training: rinkside eval RUN --set jumpiness=1
game: artillery
stop: {steps: 2e6, seconds: 400}
sliders:
  jumpiness: {jump: [-0.05, 0.3]}  # walks where it can, or hops about
