extends "res://addons/rinkside/arena.gd"
## The scoring of tests/support/toy.py, so that the two hosts can be compared.

var tick := 0
var points := [0, 0]
var pushes := [0, 0]


func _init() -> void:
	game_name = "toy"
	seats = 2
	decision_ticks = 4
	bots = ["weak", "strong"]
	add_branch("push", 0, 9)
	add_option("length", 1, 1e6, 12)


func _physics_process(_delta: float) -> void:
	tick += 1
	for seat in seats:
		points[seat] += pushes[seat]
	if tick >= options.length:
		if points[0] == points[1]:
			finish()
		else:
			lose(int(points[0] > points[1]))


func reset() -> void:
	tick = 0
	points = [0, 0]
	pushes = [0, 0]


func observe(seat: int) -> Dictionary:
	return {
		tick = tick, mixed = [seat == 1, Vector3(1, 2, 3), Vector2i(4, 5), PackedInt32Array([6])]
	}


func act(seat: int, action: Dictionary) -> void:
	pushes[seat] = action.push


func reward(seat: int) -> Dictionary:
	return {points = points[seat]}


func play_bot(seat: int, bot: String) -> void:
	pushes[seat] = bots.find(bot) + 1
