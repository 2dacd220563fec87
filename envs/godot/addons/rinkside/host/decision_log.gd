extends RefCounted
## Keeps what a match's own players decide, for `rinkside record`: its bots, and perhaps a person.

const Arena := preload("../arena.gd")

const VARIABLE := "RINKSIDE_RECORDING"

## Whether a person plays the first seat.
static var has_person := OS.get_environment(VARIABLE) == "person"
static var is_wanted := OS.has_environment(VARIABLE)

## Laid out like a row of commands.
var row := PackedFloat32Array()

var _arena: Arena  # the game may have freed it
var _pressed := {}  # the person's input actions, at any tick of this step


func _init(arena: Arena) -> void:
	_arena = arena
	for _seat in arena.seats:
		for field in arena.action_fields:
			row.append(field.default)
	arena.obeyed.connect(_note)


## Call it in every tick, so that a tap which is shorter than a step counts too.
func read_keys() -> void:
	if is_instance_valid(_arena):
		_pressed.merge(_arena.rinkside_inputs.pressed_by_person(0), true)


func end_step() -> void:
	if has_person and is_instance_valid(_arena):
		for branch in _arena.rinkside_inputs.branches:
			_pressed.get_or_add(branch, 0)
		_note(0, _pressed)
		_arena.rinkside_inputs.note_held(0, _pressed)
		_pressed = {}


func _note(seat: int, action: Dictionary) -> void:
	var fields := _arena.action_fields
	for column in fields.size():
		var field := fields[column]
		if field.name in action and field.role in ["", _arena.role_of(seat)]:
			row[seat * fields.size() + column] = clampf(action[field.name], field.low, field.high)
