extends RefCounted
## The channels that carry an arena's state, and the `Game` message that declares them.

enum End { RUNNING, FINISHED, CUT }
## The ids of a frame's vectors.
enum { MATCH = 1, SEATS = 2, OBSERVATIONS = 8, REWARDS = 9, FIRST_GROUP = 10 }
## The ids of a command's vectors.
enum { REQUEST = 1, HOLDERS = 2, COMMANDS = 3 }
## The columns of a request.
enum { NUMBER, SEED, DELAY, OPTIONS }

const Arena := preload("../arena.gd")
const Limits := preload("limits.gd")
const Observer := preload("../observer.gd")

const CLIENT := 0  # as a seat's holder; scripted bots count from 1


static func game(arena: Arena, observer: Observer, rewards: PackedStringArray) -> Dictionary:
	var channels := [_channel(REWARDS, "rewards", rewards, [arena.seats])]
	if observer.flat.names or observer.groups.is_empty():
		channels.push_front(
			_channel(OBSERVATIONS, "observations", observer.flat.names, [arena.seats])
		)
	for at in observer.groups.size():
		var group := observer.groups[at]
		var shape: Array = [arena.seats] + group.shape
		var extras := {kind = group.kind, holds_bytes = group.holds_bytes}
		channels.append(_channel(FIRST_GROUP + at, group.name, group.fields, shape).merged(extras))
	return {
		name = arena.game_name,
		rules_version = arena.rules_version,
		tick_rate = Engine.physics_ticks_per_second,
		decision_ticks = arena.decision_ticks,
		seats = arena.seats,
		bots = arena.bots,
		channels = channels,
		commands = arena.action_fields,
		options = arena.option_fields,
	}


## A field that holds a whole number from zero up.
static func counter(name: String, high := Limits.MAX_WHOLE_NUMBER) -> Dictionary:
	return {name = name, low = 0, high = high, whole = true, default = 0}


static func _channel(id: int, name: String, names: PackedStringArray, shape: Array) -> Dictionary:
	var fields := []
	for each in names:
		fields.append({name = each, low = -Limits.FLOAT_MAX, high = Limits.FLOAT_MAX})
	return {id = id, name = name, fields = fields, shape = shape}
