extends RefCounted
## Presses the project's own input actions for the bots of one arena, as a keyboard would.

const PLAYER := "{player}"

## The input actions of each branch. Its choice 0 presses none of them, and 1 the first.
var branches: Dictionary[String, PackedStringArray] = {}

var _held: Dictionary[int, Dictionary] = {}  # by seat: each branch's choice
var _noted: Dictionary[int, Dictionary] = {}  # the same, for a person


## Returns the name of its branch.
func add(actions: PackedStringArray) -> String:
	var branch := "-".join(actions).replace(PLAYER, "N").replace("/", "_").left(60)
	branches[branch] = actions
	return branch


## What is wrong with them, or "". [param fields_by_seat] are each seat's actions.
func problem(fields_by_seat: Array) -> String:
	var taken := {}
	for seat in fields_by_seat.size():
		for field: Dictionary in fields_by_seat[seat]:
			for choice: int in branches.get(field.name, []).size():
				var action := _action(seat, field.name, choice + 1)
				if not InputMap.has_action(action):
					return "add_input() names '%s', which is not in the project's input map" % action
				if taken.get_or_add(action, seat) != seat:
					var message := "seats %d and %d would both press '%s'; put %s in its name"
					return message % [taken[action], seat, action, PLAYER]
	return ""


func press(seat: int, decision: Dictionary) -> void:
	var held: Dictionary = _held.get_or_add(seat, {})
	for branch in branches:
		var before: int = held.get(branch, 0)
		var choice: int = decision.get(branch, 0)
		if choice != before:
			held[branch] = choice
			if before:
				_send(_action(seat, branch, before), false)
			if choice:
				_send(_action(seat, branch, choice), true)


## The choice of each branch of which an input action is down.
func pressed_by_person(seat: int) -> Dictionary:
	var decision := {}
	for branch in branches:
		for choice in range(1, branches[branch].size() + 1):
			var action := _action(seat, branch, choice)
			if InputMap.has_action(action) and Input.is_action_pressed(action):
				decision[branch] = choice
	return decision


## Let the seat observe a person's keys as it would its own.
func note_held(seat: int, decision: Dictionary) -> void:
	_noted[seat] = decision


func release(seat: int) -> void:
	press(seat, {})


func release_all() -> void:
	for seat in _held:
		release(seat)


## A flag for each of the branch's input actions. A bot has to know that, to press a key again.
func held_flags(seat: int, branch: String) -> PackedFloat32Array:
	var flags := PackedFloat32Array()
	flags.resize(branches[branch].size())
	var choice: int = _noted.get(seat, _held.get(seat, {})).get(branch, 0)
	if choice:
		flags[choice - 1] = 1
	return flags


func _action(seat: int, branch: String, choice: int) -> String:
	return branches[branch][choice - 1].replace(PLAYER, str(seat + 1))


## An event reaches `_input` as well as the code that polls `Input`.
static func _send(action: String, pressed: bool) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = pressed
	Input.parse_input_event(event)
	Input.flush_buffered_events()
