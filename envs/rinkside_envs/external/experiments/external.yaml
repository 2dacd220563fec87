# The defaults for games that describe themselves: Godot, C# and Gymnasium.
game: external
stop: {seconds: 90}
link: {max_delay: 0}
