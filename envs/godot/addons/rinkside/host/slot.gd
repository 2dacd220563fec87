extends RefCounted
## One copy of the arena's scene, in which one match follows another.
##
## The scene is disabled while its match must not advance: from its end, and during the step in
## which the next is reset. That step lets the reset's deferred calls and `queue_free` take effect.

const Arena := preload("../arena.gd")
const Limits := preload("../link/limits.gd")
const Role := preload("role.gd")
const Stage := preload("stage.gd")
const Table := preload("../link/table.gd")

var index: int
var arena: Arena

var request: PackedFloat32Array  # that this match was started with
var holders: PackedInt32Array
var end := Table.End.CUT
var ticks := 0  # played in this match
var next_number := 1

var seats_row := PackedFloat32Array()
## By role: the observations, the rewards and each group, all without the slot in front.
var role_rows: Array[Array] = []

var _root: Node
var _roles: Array[Role]
var _role_at: Array[Role] = []  # by seat
var _starting := false
var _acting := PackedByteArray()


func _init(slot_index: int, stage: Stage) -> void:
	index = slot_index
	var copy := stage.add_copy()
	_root = copy[0]
	arena = copy[1]
	_acting.resize(arena.seats)


## The roles, as this slot's match shows them.
func lay_out() -> Array[Role]:
	_set_enabled(true)
	var found: Dictionary[String, Role] = {}
	var id: int = Table.FIRST_ROLE
	for seat in arena.seats:
		var role := arena.role_of(seat)
		if role not in found:
			found[role] = Role.new(arena, role, id)
			id = found[role].next_id()
	return found.values()


func use_roles(roles: Array[Role]) -> void:
	_roles = roles
	_role_at.resize(arena.seats)
	for role in roles:
		for seat in role.seats:
			_role_at[seat] = role


func start(new_request: PackedFloat32Array, new_holders: PackedInt32Array) -> void:
	request = new_request
	holders = new_holders
	end = Table.End.RUNNING
	ticks = 0
	next_number = next_number % Limits.MAX_WHOLE_NUMBER + 1
	for at in arena.option_fields.size():
		arena.options[arena.option_fields[at].name] = request[Table.OPTIONS + at]
	_set_enabled(true)  # a disabled body is in no physics space, and `reset` may move or query it
	arena.start(int(request[Table.SEED]))
	_set_enabled(false)
	_starting = true


func stop(cause: Table.End) -> void:
	if end == Table.End.RUNNING:
		end = cause
		_look()
		_set_enabled(false)


func play_bots() -> void:
	if ticks % arena.decision_ticks == 0:
		for seat in arena.seats:
			if holders[seat] != Table.CLIENT and _acting[seat]:
				arena.play_bot(seat, arena.bots[holders[seat] - 1])


## Put a player's row of commands in force on those of its seats that no bot holds.
func obey(seats: PackedInt32Array, commands: PackedFloat32Array) -> void:
	for seat in seats:
		if holders[seat] == Table.CLIENT and _acting[seat]:
			var action := {}
			var start := seat * arena.action_fields.size()
			for column in _role_at[seat].columns:
				var field := arena.action_fields[column]
				action[field.name] = commands[start + column]
				if field.whole:
					action[field.name] = int(commands[start + column])
			arena.act(seat, action)


func end_step(step_ticks: int) -> void:
	if end != Table.End.RUNNING:
		return
	if _starting:
		_wake()
	else:
		ticks += step_ticks
	if arena.max_seconds and ticks >= arena.max_seconds * Engine.physics_ticks_per_second:
		stop(Table.End.CUT)
	else:
		_look()


func _wake() -> void:
	_starting = false
	Stage.settle_bodies(_root)
	_set_enabled(true)


func _look() -> void:
	seats_row = [index]
	for seat in arena.seats:
		_acting[seat] = int(end == Table.End.RUNNING and arena.is_acting(seat))
		seats_row.append(holders[seat])
		seats_row.append(_acting[seat])
		seats_row.append(arena.results[seat])
	role_rows.clear()
	for role in _roles:
		var observations := PackedFloat32Array()
		var rewards := PackedFloat32Array()
		var groups := role.observer.new_rows() if role.observer.groups else []
		for seat in role.seats:
			role.earned.write(arena.reward(seat), rewards)
			if holders[seat] == Table.CLIENT:
				role.observer.write(arena, seat, observations, groups)
			else:  # nobody reads what a scripted bot sees, so it stays zero and costs nothing
				role.observer.skip(observations, groups)
		role_rows.append([observations, rewards] + groups)


func _set_enabled(enabled: bool) -> void:
	_root.process_mode = Node.PROCESS_MODE_PAUSABLE if enabled else Node.PROCESS_MODE_DISABLED
