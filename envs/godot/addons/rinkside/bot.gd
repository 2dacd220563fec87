@tool
class_name RinksideBot
extends Node
## Plays a seat or a team of its parent [RinksideArena] in the real game, with no Python.
##
## It does nothing in a trainer's copies of the scene, so an outdated policy never hinders training.

## The bot cannot play, and has said why in the error log too.
signal refused(reason: String)

const Arena := preload("arena.gd")
const Observer := preload("observer.gd")
const Policy := preload("policy.gd")

const SLIDERS := "sliders/"  # what the names of their properties start with
const DECISIONS_PER_TICK := 4  # of all bots together, as long as another tick has room
const BEFORE_THE_GAME := -1_000_000  # a decision comes first in its tick, as in training

## The numbers that the seats of all bots have drawn, which say in which tick each one decides.
static var _turns: Dictionary[int, bool] = {}

@export_range(0, 255) var seat := 0:
	set(value):
		seat = value
		_start_over()
## Whether it also plays the seat's teammates, apart from those that have a bot of their own.
@export var whole_team := false:
	set(value):
		whole_team = value
		_start_over()
## A file from [code]rinkside export --godot[/code]. It may be swapped at any time.
@export var policy: Resource:
	set(value):
		policy = value
		_checked = false
		notify_property_list_changed()
## 5 is the policy's full strength. A lower one reacts later, and chooses with less care.
@export_range(1, 5) var difficulty := 5:
	set(value):
		difficulty = clampi(value, 1, 5)
		_adjust()
## On the scale that [code]rinkside calibrate[/code] has measured. The difficulties are five points
## on that scale, and the lower of the two settings counts.
@export_range(0, 1, 0.01) var strength := 1.0:
	set(value):
		strength = clampf(value, 0, 1)
		_adjust()
## One of the arena's [member RinksideArena.bots], which plays if there is no [member policy].
@export var scripted := "":
	set(value):
		scripted = value
		_checked = false

var _sliders: Dictionary[String, float] = {}  # those that were set
var _arena: Arena
var _checked := false
var _fits := false
var _seats: PackedInt32Array = []  # that it plays
var _networks: Dictionary[int, Policy] = {}  # by seat, since each has its own memory
var _own_turns: Dictionary[int, int] = {}  # by seat
var _observers: Dictionary[String, Observer] = {}  # by role
var _ticks := 0


## Move one of the policy's sliders, from 0 to 1. The inspector lists them too.
func set_slider(slider: String, value: float) -> void:
	if policy and slider not in Policy.slider_names(policy):
		var message := "Rinkside: the policy has no slider '%s', only %s"
		push_error(message % [slider, Policy.slider_names(policy)])
	set(SLIDERS + slider, value)


func _get_property_list() -> Array[Dictionary]:
	var properties: Array[Dictionary] = []
	for slider in Policy.slider_names(policy) if policy else PackedStringArray():
		var hints := {hint = PROPERTY_HINT_RANGE, hint_string = "0,1,0.01"}
		properties.append(hints.merged({name = SLIDERS + slider, type = TYPE_FLOAT}))
	return properties


func _get(property: StringName) -> Variant:
	if property.begins_with(SLIDERS):
		return _sliders.get(property.trim_prefix(SLIDERS), Policy.USUAL_SLIDER)
	return null


func _set(property: StringName, value: Variant) -> bool:
	if property.begins_with(SLIDERS):
		_sliders[property.trim_prefix(SLIDERS)] = value
		_adjust()
	return property.begins_with(SLIDERS)


func _property_can_revert(property: StringName) -> bool:
	return property.begins_with(SLIDERS)


func _property_get_revert(_property: StringName) -> Variant:
	return Policy.USUAL_SLIDER


func _enter_tree() -> void:
	if Engine.is_editor_hint():
		return
	process_physics_priority = BEFORE_THE_GAME
	_arena = get_parent() as Arena
	if _arena:
		_arena.started.connect(_on_started)
	_start_over()
	_tell_other_bots()


func _exit_tree() -> void:
	if _arena:
		_hold([])
		_arena.started.disconnect(_on_started)
		_tell_other_bots()
		_arena = null


func _ready() -> void:
	set_physics_process(not (Engine.is_editor_hint() or (_arena and _arena.hosted)))


func _physics_process(_delta: float) -> void:
	if not _checked:
		_check()  # not in _ready, when the rest of the scene may not be ready to be observed
	if _fits:
		_play()
	_ticks += 1


## The seats whose tick it is all see the game before any of them acts, as in training.
func _play() -> void:
	var actions := {}
	for own in _seats:
		var phase := floori(float(_own_turns.get(own, 0)) / DECISIONS_PER_TICK)
		if (_ticks - phase) % _arena.decision_ticks:
			continue
		if _arena.is_acting(own):
			actions[own] = _decide(own) if policy else {}
		elif policy:
			_networks[own].skip_turn()
			_arena.rinkside_inputs.release(own)
	for own: int in actions:
		if not policy:
			_arena.play_bot(own, scripted)
		elif actions[own]:
			_arena.obey(own, actions[own])


func _decide(own: int) -> Dictionary:
	var observer := _observers[_arena.role_of(own)]
	var observations := PackedFloat32Array()
	var rows := observer.new_rows()
	observer.write(_arena, own, observations, rows)
	return _networks[own].decide(observations, rows)


## New settings take effect at the next decision, and leave the memory as it is.
func _adjust() -> void:
	_checked = _checked and _fits and _arena != null
	for own in _seats if _checked and policy else PackedInt32Array():
		if _networks[own].adjust(difficulty, strength, _sliders, _arena.decision_ticks):
			_checked = false


## Hold only its own seat, until the next check.
func _start_over() -> void:
	_checked = false
	if _arena:
		_hold([seat])


## A team's bot leaves a seat to a bot that has come, and takes it from one that has gone.
func _tell_other_bots() -> void:
	for other: Node in _arena.get_children() if _arena else []:
		if other is RinksideBot and other != self and other.whole_team:
			other._start_over()


func _hold(seats: PackedInt32Array) -> void:
	for own in _seats:
		_arena.bot_seats.erase(own)
		_arena.rinkside_inputs.release(own)
	for turn: int in _own_turns.values():
		_turns.erase(turn)
	_own_turns.clear()
	_seats = seats
	_arena.bot_seats.append_array(seats)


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
	if _arena.seating_problem():
		return _arena.seating_problem()
	_hold([seat])
	if whole_team:
		var free := func(other: int) -> bool: return other == seat or not _arena.is_driven(other)
		_hold(Array(_arena.team_seats(seat)).filter(free))
	if not policy:
		return "" if scripted in _arena.bots else "give it a policy or one of %s" % [_arena.bots]
	_observers.clear()
	for own in _seats:
		var role := _arena.role_of(own)
		if role not in _observers:
			_observers[role] = Observer.new(_arena, own)
		_networks[own] = Policy.new(policy, _observers[role])
		var misfit := _networks[own].misfit(_arena)
		if not misfit:
			misfit = _networks[own].adjust(difficulty, strength, _sliders, _arena.decision_ticks)
		if misfit:
			return "%s does not fit, as %s" % [policy.resource_path, misfit]
		_own_turns[own] = _free_turn()
	return ""


static func _free_turn() -> int:
	var turn := 0
	while turn in _turns:
		turn += 1
	_turns[turn] = true
	return turn


func _on_started() -> void:
	_ticks = 0
	for network: Policy in _networks.values():
		network.forget()
