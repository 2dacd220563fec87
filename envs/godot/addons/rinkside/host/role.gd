extends RefCounted
## The seats of one role, and how what they see and earn is laid out in its channels.

const Arena := preload("../arena.gd")
const DecisionLog := preload("decision_log.gd")
const Layout := preload("../layout.gd")
const Observer := preload("../observer.gd")

const NO_GROUPS := []
const CLIENT := 0  # as a seat's holder; scripted bots count from 1

var seats: PackedInt32Array
var observer: Observer
var earned: Layout
var first_id: int  # that of its observations; its rewards and then its groups follow

var _columns: PackedInt32Array  # of each of its actions in a seat's command
var _names: Array
var _whole: Array
var _width: int  # of a seat's command


func _init(arena: Arena, role: String, id: int) -> void:
	seats = range(arena.seats).filter(func(seat: int) -> bool: return arena.role_of(seat) == role)
	observer = Observer.new(arena, seats[0])
	earned = Layout.new("reward", arena.reward(seats[0]))
	first_id = id
	_columns = observer.actions.map(arena.action_fields.find)
	_names = observer.actions.map(func(field: Dictionary) -> String: return field.name)
	_whole = observer.actions.map(func(field: Dictionary) -> bool: return field.whole)
	_width = arena.action_fields.size()


## Its observations, its rewards and each of its groups.
func rows(arena: Arena, holders: PackedInt32Array) -> Array:
	var observations := PackedFloat32Array()
	var row := PackedFloat32Array()
	var groups: Array = observer.new_rows() if observer.groups else NO_GROUPS
	for seat in seats:
		earned.write(arena.reward(seat), row)
		if holders[seat] == CLIENT or DecisionLog.is_wanted:
			observer.write(arena, seat, observations, groups)
		else:  # nobody reads what a scripted bot sees, so it stays zero and costs nothing
			observer.skip(observations, groups)
	return [observations, row] + groups if groups else [observations, row]


## A seat's part of a row of commands, as the arena's `act` takes it.
func action(commands: PackedFloat32Array, seat: int) -> Dictionary:
	var decision := {}
	for at in _columns.size():
		var value := commands[seat * _width + _columns[at]]
		if _whole[at]:
			decision[_names[at]] = int(value)
		else:
			decision[_names[at]] = value
	return decision


## The id after its last.
func next_id() -> int:
	return first_id + 2 + observer.groups.size()


## The name of one of its channels.
func channel(called: String) -> String:
	return observer.role + "/" + called if observer.role else called
