# One bot whose style you set after training: rinkside eval RUN --set jumpiness=1
game: artillery
sliders:
  jumpiness: {jump: [-0.15, 0.03]}  # walks where it can, or hops about
  recklessness: {self_damage: [-0.1, 0.0]}  # keeps clear of its own blasts, or does not care
