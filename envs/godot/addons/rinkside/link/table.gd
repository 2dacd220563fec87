extends RefCounted
## The channels that carry an arena's state, and the `Game` message that declares them.

enum End { RUNNING, FINISHED, CUT }
## The ids of a frame's vectors.
enum { MATCH = 1, SEATS = 2, FIRST_ROLE = 8 }
## The ids of a command's vectors.
enum { REQUEST = 1, HOLDERS = 2, COMMANDS = 3 }
## The columns of a request.
enum { NUMBER, SEED, DELAY, OPTIONS }

const Arena := preload("../arena.gd")
const DecisionLog := preload("../host/decision_log.gd")
const Limits := preload("limits.gd")
const Role := preload("../host/role.gd")

const CLIENT := Role.CLIENT
const PLACES_KIND := 5  # as in link.proto


static func game(arena: Arena, roles: Array[Role]) -> Dictionary:
	var channels := []
	for role in roles:
		channels.append_array(_channels_of(role))
	if has_places(arena):
		var places := _channel(roles[-1].next_id(), "seats:places", ["place"], [arena.seats])
		channels.append(places.merged({kind = PLACES_KIND}))
	if DecisionLog.is_wanted:
		var names := arena.action_fields.map(func(field: Dictionary) -> String: return _command(field).name)
		channels.append(_channel(roles[-1].next_id() + 1, "seats:decisions", names, [arena.seats]))
	return {
		name = arena.game_name,
		rules_version = arena.rules_version,
		tick_rate = Engine.physics_ticks_per_second,
		decision_ticks = arena.decision_ticks,
		seats = arena.seats,
		bots = arena.bots,
		channels = channels,
		commands = arena.action_fields.map(_command),
		options = arena.option_fields,
		teams = arena.teams,
		roles = arena.roles,
	}


## Between two teams, the results say it all.
static func has_places(arena: Arena) -> bool:
	var teams := {}
	for seat in arena.seats:
		teams[arena.team_of(seat)] = true
	return teams.size() > 2


## A field that holds a whole number from zero up.
static func counter(name: String, high := Limits.MAX_WHOLE_NUMBER) -> Dictionary:
	return {name = name, low = 0, high = high, whole = true, default = 0}


static func _channels_of(role: Role) -> Array:
	var observer := role.observer
	var seats := [role.seats.size()]
	var channels := [_channel(role.first_id + 1, role.channel("rewards"), role.earned.names, seats)]
	if observer.flat.names or observer.groups.is_empty():
		var called := role.channel("observations")
		channels.push_front(_channel(role.first_id, called, observer.flat.names, seats))
	for at in observer.groups.size():
		var group := observer.groups[at]
		var id := role.first_id + 2 + at
		var channel := _channel(id, role.channel(group.name), group.fields, seats + group.shape)
		channels.append(channel.merged({kind = group.kind, holds_bytes = group.holds_bytes}))
	return channels


static func _command(field: Dictionary) -> Dictionary:
	return field.merged({name = field.role + "/" + field.name}, true) if field.role else field


static func _channel(id: int, name: String, names: PackedStringArray, shape: Array) -> Dictionary:
	var fields := []
	for each in names:
		fields.append({name = each, low = -Limits.FLOAT_MAX, high = Limits.FLOAT_MAX})
	return {id = id, name = name, fields = fields, shape = shape}
