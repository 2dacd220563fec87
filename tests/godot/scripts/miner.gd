extends "res://addons/rinkside/arena.gd"
## A miner digs a nugget with each 1 that it chooses. Tests edit in the ways of sharing state.

const TICKS := 60

var tick := 0
var digging := false
var gold := 0
var luck := 0.0


func _init() -> void:
	add_branch("dig", 0, 1)
	decision_ticks = 3


func _ready() -> void:
	pass  # ready


func _physics_process(_delta: float) -> void:
	tick += 1
	if digging and tick % 3 == 0:
		dig()
	if tick >= TICKS:
		finish()


func reset() -> void:
	tick = 0
	gold = 0
	luck = 0
	digging = false
	pass  # reset


func dig() -> void:
	gold += 1  # dig


func observe(_seat: int) -> Dictionary:
	return {tick = tick, luck = luck}


func act(_seat: int, action: Dictionary) -> void:
	digging = action.dig == 1


func reward(_seat: int) -> Dictionary:
	return {gold = gold}
