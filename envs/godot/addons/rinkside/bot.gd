class_name RinksideBot
extends Node
## Plays one seat of its parent [RinksideArena] in the real game, with no Python.
##
## It does nothing in a trainer's copies of the scene, so an outdated policy never hinders training.

## The bot cannot play, and has said why in the error log too.
signal refused(reason: String)

const Arena := preload("arena.gd")
const Observer := preload("observer.gd")
const Policy := preload("policy.gd")

const BEFORE_THE_GAME := -1_000_000  # a decision comes first in its tick, as in training

@export_range(0, 7) var seat := 0
## A file from [code]rinkside export --godot[/code]. It may be swapped at any time.
@export var policy: Resource:
	set(value):
		policy = value
		_checked = false
## One of the arena's [member RinksideArena.bots], which plays if there is no [member policy].
@export var scripted := "":
	set(value):
		scripted = value
		_checked = false

var _arena: Arena
var _checked := false
var _fits := false
var _network: Policy
var _observer: Observer
var _ticks := 0


func _enter_tree() -> void:
	process_physics_priority = BEFORE_THE_GAME
	_arena = get_parent() as Arena
	if _arena:
		_arena.bot_seats.append(seat)
		_arena.started.connect(_on_started)


func _exit_tree() -> void:
	if _arena:
		_arena.bot_seats.erase(seat)
		_arena.started.disconnect(_on_started)


func _ready() -> void:
	set_physics_process(not (_arena and _arena.hosted))


func _physics_process(_delta: float) -> void:
	if not _checked:
		_check()  # not in _ready, when the rest of the scene may not be ready to be observed
	if _fits and _ticks % _arena.decision_ticks == 0 and _arena.is_acting(seat):
		_decide()
	_ticks += 1


func _decide() -> void:
	if policy:
		var observations := PackedFloat32Array()
		var rows := _observer.new_rows()
		_observer.write(_arena, seat, observations, rows)
		var action := _network.decide(_arena, observations, rows)
		if action:
			_arena.act(seat, action)
	else:
		_arena.play_bot(seat, scripted)


func _check() -> void:
	var problem := _problem()
	_checked = true
	_fits = problem.is_empty()
	if problem:
		push_error("Rinkside: the bot %s cannot play: %s" % [get_path(), problem])
		refused.emit(problem)


func _problem() -> String:
	if not _arena:
		return "its parent is not a RinksideArena"
	if seat >= _arena.seats:
		return "its seat is %d, but the arena's last seat is %d" % [seat, _arena.seats - 1]
	if not policy:
		return "" if scripted in _arena.bots else "give it a policy or one of %s" % [_arena.bots]
	_observer = Observer.new(_arena, seat)
	_network = Policy.new(policy, _observer)
	var misfit := _network.misfit(_arena)
	return "%s does not fit, as %s" % [policy.resource_path, misfit] if misfit else ""


func _on_started() -> void:
	_ticks = 0
	if _network:
		_network.forget()
