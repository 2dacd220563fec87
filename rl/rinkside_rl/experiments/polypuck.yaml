# The default experiment: beat PolyPuck's strongest bot in a few minutes on two cores.
game: polypuck
opponent: goap
