extends "res://addons/rinkside/arena.gd"
## Bots on every seat, each of which sees the tick. JOB holds {policy, seats, bot, ticks}.
##
## Prints each decision as [tick, seat, aim, turn], or the bot's refusal.

const Bot := preload("res://addons/rinkside/bot.gd")

var job: Dictionary = JSON.parse_string(OS.get_environment("JOB"))
var tick := 0
var decisions := []


func _init() -> void:
	game_name = "crowd"
	seats = job.seats
	add_amount("aim")
	add_branch("turn", 0, 2)


func _ready() -> void:
	for seat in seats:
		var bot := Bot.new()
		bot.seat = seat
		bot.policy = load(job.policy)
		for property: String in job.bot:
			bot.set(property, job.bot[property])
		bot.refused.connect(_report)
		add_child(bot)


func _physics_process(_delta: float) -> void:
	tick += 1
	if tick == job.ticks:
		_report(decisions)


func observe(_seat: int) -> Dictionary:
	return {wave = 5 * sin(tick * tick)}


func act(seat: int, action: Dictionary) -> void:
	decisions.append([tick, seat, action.aim, action.turn])


func reward(_seat: int) -> Dictionary:
	return {}


func _report(what: Variant) -> void:
	print(JSON.stringify(what, "", false, true))
	get_tree().quit()
