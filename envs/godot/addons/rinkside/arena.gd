@abstract class_name RinksideArena
extends Node
## Describes one match of your game to a bot: what it sees, does and earns.
##
## Extend this script on one node of the match's scene. Declare the actions in [code]_init[/code],
## and write [method reward]. The bot sees what [method observe] gives and what the scene's sensor
## nodes find. It presses input actions, or leaves its decisions to [method act].
##
## A trainer loads the scene anew for each match, unless you add [code]func reset() -> void[/code],
## which then puts everything back. A [RinksideBot] plays in the real game.
##
## To forbid choices, add [code]func action_mask(seat: int) -> Dictionary[/code]. For a branch's name
## it gives one boolean for each choice, from the lowest. A branch that it leaves out is all allowed.

signal started
signal finished
signal obeyed(seat: int, action: Dictionary)

const InputActions := preload("input_actions.gd")

const _NEAREST := &"_rinkside_arena"  # metadata of each ancestor

## A policy plays only in the game with the name and the version that it was trained on.
@export var game_name := "game"
## Raise it when an observation or an action keeps its name but changes its meaning or range.
@export var rules_version := 1
## How many players a match has. They are numbered from 0.
@export_range(1, 256) var seats := 1
## Each seat's team. Teammates win and lose together. Without any, every seat plays for itself.
@export var teams: PackedInt32Array = []
## Each seat's role, if they differ in what they see, do or earn. Each role gets a network.
@export var roles: PackedStringArray = []
## The physics ticks from one decision to the next.
@export_range(1, 600) var decision_ticks := 6
## A trainer cuts a match short after this much game time. 0 means never.
@export_range(0, 3600, 1, "or_greater") var max_seconds := 60.0
## With 0, each of a trainer's copies has a physics world of its own. Otherwise they share one
## and stand this far apart, which is faster, but `global_position` then differs between them.
@export var spacing := 0.0
## The names of your scripted players, weakest first. See [method play_bot].
@export var bots: PackedStringArray = []

## Whether this is a trainer's copy of the scene, rather than the real game.
var hosted := false
## Seeded for each match. Draw from it, and a match can be played again exactly.
var random := RandomNumberGenerator.new()
## The value of each option in this match.
var options: Dictionary[String, float] = {}
## Each seat's result once the match has finished: 1 won, -1 lost, otherwise 0.
var results: PackedInt32Array = []
## Each seat's place after [method finish_with_places], from 1, and otherwise 0.
var places: PackedInt32Array = []
var running := true

var action_fields: Array[Dictionary] = []
var option_fields: Array[Dictionary] = []
var grids: Array[Dictionary] = []
var entity_lists: Array[Dictionary] = []
var bot_seats: PackedInt32Array = []
var person_seats: PackedInt32Array = []  # while `rinkside record person` runs
# These have a prefix, since a game is likely to want the plain names.
var rinkside_start_tick := Engine.get_physics_frames()
var rinkside_inputs := InputActions.new()
## By seat, and then by the name of what each observes.
var rinkside_sensors: Dictionary[int, Dictionary] = {}


## This seat's total of each reward term, by name, since the match started.
## The bot earns the change in each total, times the term's weight in the experiment.
@abstract func reward(seat: int) -> Dictionary


## What this seat sees beside its sensors, by name: numbers, booleans, vectors, or arrays of these.
## The names and the sizes must never change, within a role. Any scale will do.
## It also holds each grid and each list of entities that the arena has declared.
func observe(_seat: int) -> Dictionary:
	return {}


## Obey a decision, which holds each action by name. It stands until the next one.
func act(_seat: int, action: Dictionary) -> void:
	if not rinkside_inputs.branches.has_all(action.keys()):
		push_error("Rinkside: the arena has a branch or an amount, but no act() to obey it")


## Override this to make one decision for a seat that one of [member bots] holds.
func play_bot(_seat: int, bot: String) -> void:
	push_error("Rinkside: the arena names the bot '%s', but has no play_bot()" % bot)


## Override this if a seat sometimes has no say, as in a game of turns, or while it is dead or yet
## to spawn. It then gets no action, but still earns what [method reward] gives it.
func is_acting(_seat: int) -> bool:
	return true


## Let the bot hold one of these actions of the project's input map at a time, or none of them.
## With several seats, [code]{player}[/code] in a name stands for the seat's number plus 1.
## With a [param role], only that role has it, as in the next four methods.
func add_input(actions: PackedStringArray, role := "") -> void:
	add_branch(rinkside_inputs.add(actions), 0, actions.size(), role)


## Declare an action that is one of the whole numbers from [param low] to [param high].
func add_branch(action: String, low: int, high: int, role := "") -> void:
	action_fields.append(_field(action, low, high, 0, true).merged({role = role}))


## Declare an action that is any number from [param low] to [param high].
func add_amount(action: String, low := -1.0, high := 1.0, role := "") -> void:
	action_fields.append(_field(action, low, high, 0, false).merged({role = role}))


## Declare that [method observe] gives a grid under this name, with these layers in each cell.
## It is an [Image], or any array of the numbers row by row and cell by cell.
func add_grid(grid: String, size: Vector2i, layers: PackedStringArray, role := "") -> void:
	grids.append({name = grid, size = size, layers = layers, role = role})


## Declare that [method observe] gives an array of up to [param most] things under this name, in any
## order. Each is a dictionary with the names and the sizes of the [param example].
func add_entities(list: String, most: int, example: Dictionary, role := "") -> void:
	entity_lists.append({name = list, most = most, example = example, role = role})


## Declare a number that an experiment may set for each match. Read it from [member options].
func add_option(option: String, low: float, high: float, default: float) -> void:
	option_fields.append(_field(option, low, high, default, false))
	options[option] = option_fields[-1].default


## Whether a trainer or a bot plays this seat, so that the keyboard should leave it alone.
func is_driven(seat: int) -> bool:
	return (hosted and seat not in person_seats) or seat in bot_seats


## The game time since the match started.
func match_seconds() -> float:
	return float(Engine.get_physics_frames() - rinkside_start_tick) / Engine.physics_ticks_per_second


func team_of(seat: int) -> int:
	return teams[seat] if teams else seat


## Empty in a game without roles.
func role_of(seat: int) -> String:
	return roles[seat] if roles else ""


## The seats of this seat's team, itself included.
func team_seats(seat: int) -> PackedInt32Array:
	return range(seats).filter(func(other: int) -> bool: return team_of(other) == team_of(seat))


## What is wrong with the teams, the roles or the input actions, or "" if nothing is.
func seating_problem() -> String:
	for list: String in ["teams", "roles"]:
		if get(list).size() not in [0, seats]:
			var message := "the arena lists %d %s, but should list one for each of its %d seats"
			return message % [get(list).size(), list, seats]
	for each: Dictionary in action_fields + grids + entity_lists:
		if each.role and each.role not in roles:
			return "'%s' is for the role '%s', which no seat has" % [each.name, each.role]
	return rinkside_inputs.problem(range(seats).map(actions_of)) if rinkside_inputs.branches else ""


## The actions of this seat's role, and those that every role has.
func actions_of(seat: int) -> Array[Dictionary]:
	return action_fields.filter(func(field: Dictionary) -> bool: return field.role in ["", role_of(seat)])


## Put a decision in force. Call it from [method play_bot], or with a person's input, and
## [code]rinkside record[/code] can save what they do.
func obey(seat: int, action: Dictionary) -> void:
	if rinkside_inputs.branches:
		rinkside_inputs.press(seat, action)
	act(seat, action)
	obeyed.emit(seat, action)


## The arena that shares the nearest ancestor with this node, or null.
static func nearest_to(node: Node) -> RinksideArena:
	while node and not node.has_meta(_NEAREST):
		node = node.get_parent()
	return instance_from_id(node.get_meta(_NEAREST)) if node else null


## Begin a new match. A trainer calls this on its copies, and the real game may call it too.
func start(match_seed := randi(), with_reset := true) -> void:
	random.seed = hash(match_seed)  # neighbouring seeds would start alike
	results.resize(seats)
	results.fill(0)
	places = results.duplicate()
	running = true
	rinkside_start_tick = Engine.get_physics_frames()
	rinkside_inputs.release_all()
	if with_reset and has_method(&"reset"):
		call(&"reset")
	started.emit()


## End the match: this seat's team has won, and all others have lost.
func win(seat: int) -> void:
	_end(seat, 1)


## End the match: this seat's team has lost, and all others have won.
func lose(seat: int) -> void:
	_end(seat, -1)


## End the match with no winner.
func finish() -> void:
	_end(0, 0)


## End the match with a place for each seat, from 1. A team takes the best place of its seats.
## The first place wins, or draws if several teams share it, and the others lose.
func finish_with_places(by_seat: PackedInt32Array) -> void:
	if by_seat.size() != seats or Array(by_seat).min() < 1:
		var message := "Rinkside: finish_with_places() takes a place from 1 up for each of %d seats"
		push_error((message + ", not %s") % [seats, by_seat])
	elif running:
		var best := {}  # by team
		for seat in seats:
			best[team_of(seat)] = mini(by_seat[seat], best.get(team_of(seat), by_seat[seat]))
		places = range(seats).map(func(seat: int) -> int: return best[team_of(seat)])
		var first: int = best.values().min()
		var won := int(best.values().count(first) == 1)
		_conclude(Array(places).map(func(place: int) -> int: return won if place == first else -1))


## Unlike [code]_enter_tree[/code], this still runs when your script has one of its own.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		var node: Node = self
		while node:
			node.set_meta(_NEAREST, get_instance_id())
			node = node.get_parent()


func _end(seat: int, result: int) -> void:
	if running:
		var by_seat := PackedInt32Array()
		for other in seats:
			by_seat.append(result if team_of(other) == team_of(seat) else -result)
		_conclude(by_seat)


func _conclude(by_seat: PackedInt32Array) -> void:
	running = false
	results = by_seat
	finished.emit()


static func _field(called: String, low: float, high: float, near: float, whole: bool) -> Dictionary:
	return {name = called, low = low, high = high, whole = whole, default = clampf(near, low, high)}
