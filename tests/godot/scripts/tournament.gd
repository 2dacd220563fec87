extends Node
## Plays Puck and Blocks as the real game does, with RinksideBot nodes and no trainer.
##
## The variable JOB holds {player, rival, seeds, decisions}. Match k seats the player on side k % 2.
## Prints {results, refusals, decisions}, with that many of the player's first decisions.

const Bot := preload("res://addons/rinkside/bot.gd")
const Layout := preload("res://addons/rinkside/layout.gd")

var job: Dictionary = JSON.parse_string(OS.get_environment("JOB"))
var report := {results = [], refusals = [], decisions = []}


class Recorder:
	extends "res://example/arena.gd"

	var note: Callable
	var _is_scripted := false

	func play_bot(seat: int, bot: String) -> void:
		_is_scripted = true
		super(seat, bot)
		_is_scripted = false

	func act(seat: int, action: Dictionary) -> void:
		if not _is_scripted:
			note.call(observe(seat), action)
		super(seat, action)


func _ready() -> void:
	report.results.resize(job.seeds.size())
	for number: int in job.seeds.size():
		var rink: Node = load("res://example/rink.tscn").instantiate()
		var arena := rink.get_node("Arena")
		arena.set_script(Recorder)
		arena.note = _note
		arena.finished.connect(_on_finished.bind(number, arena))
		for seat in 2:
			arena.add_child(_bot(seat, job.player if seat == number % 2 else job.rival))
		var world := SubViewport.new()
		world.add_child(rink)
		add_child(world)
		arena.start(int(job.seeds[number]))


func _bot(seat: int, player: String) -> Bot:
	var bot := Bot.new()
	bot.seat = seat
	if player.ends_with(".tres"):
		bot.policy = load(player)
		bot.strength = job.get("strength", 1)
	else:
		bot.scripted = player
	bot.refused.connect(_on_refused)
	return bot


func _note(observation: Dictionary, action: Dictionary) -> void:
	if report.decisions.size() < job.decisions:
		var row := PackedFloat32Array()
		Layout.new("observe", observation).write(observation, row)
		report.decisions.append([Array(row), action])


func _on_finished(number: int, arena: Node) -> void:
	report.results[number] = arena.results[number % 2]
	arena.get_viewport().queue_free()
	if null not in report.results:
		_finish()


func _on_refused(reason: String) -> void:
	report.refusals.append(reason)
	_finish()


func _finish() -> void:
	print(JSON.stringify(report, "", false, true))
	get_tree().quit()
