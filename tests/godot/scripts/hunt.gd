extends "res://addons/rinkside/arena.gd"
## The game of tests/support/hunt.py.
##
## With the variable JOB, {policy}, one bot plays the first team. It then prints each seat's action.

const Bot := preload("res://addons/rinkside/bot.gd")

var tick := 0
var actions := {}
var earned := []


func _init() -> void:
	game_name = "hunt"
	decision_ticks = 1
	seats = 5
	teams = [0, 1, 0, 1, 7]
	roles = ["scout", "scout", "gunner", "gunner", "scout"]
	add_branch("say", 0, 4, "scout")
	add_amount("aim", -1, 1, "gunner")
	add_option("ending", 0, 2, 0)


func _ready() -> void:
	if OS.has_environment("JOB"):
		var bot := Bot.new()
		bot.policy = load(JSON.parse_string(OS.get_environment("JOB")).policy)
		bot.seat = 4
		bot.refused.connect(_report)
		add_child(bot)
		bot.seat = 2  # both may change at any time
		bot.whole_team = true
		finished.connect(func() -> void: _report(actions))
		start(0)


func _physics_process(_delta: float) -> void:
	tick += 1
	for seat: int in actions:
		earned[seat] += actions[seat].values()[0]
	if tick == 3:
		[win.bind(2), lose.bind(1), finish_with_places.bind([4, 1, 3, 5, 2])][int(options.ending)].call()


func reset() -> void:
	tick = 0
	actions = {}
	earned = [0, 0, 0, 0, 0]


func observe(seat: int) -> Dictionary:
	return {seat = seat, tick = tick} if role_of(seat) == "scout" else {ammo = 10 * seat}


func act(seat: int, action: Dictionary) -> void:
	assert(action.size() == 1)
	actions[seat] = action


func reward(seat: int) -> Dictionary:
	return {"said" if role_of(seat) == "scout" else "aimed": earned[seat]}


func _report(what: Variant) -> void:
	print(JSON.stringify(what))
	get_tree().quit()
