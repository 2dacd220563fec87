# The defaults for games that describe themselves: Godot, C#, Gymnasium and PettingZoo.
game: external
stop: {seconds: 90}
link: {max_delay: 0}
