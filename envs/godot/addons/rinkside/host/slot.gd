extends RefCounted
## One slot of the link, in which one match follows another.
##
## Its scene is disabled while its match must not advance: from its end, and during the step in
## which the next starts. That step lets deferred calls and `queue_free` take effect: first the last
## match's, and then those of the reset.

const Arena := preload("../arena.gd")
const Copy := preload("copy.gd")
const DecisionLog := preload("decision_log.gd")
const Limits := preload("../link/limits.gd")
const Reseeder := preload("reseeder.gd")
const Role := preload("role.gd")
const Stage := preload("stage.gd")
const Table := preload("../link/table.gd")

## Its match has finished, though what caused that may still be running.
signal finished

var index: int
var arena: Arena
var is_loading := false
var has_bots := false
var decisions: DecisionLog  # only while they are recorded

var request: PackedFloat32Array  # that this match was started with
var holders: PackedInt32Array
var end := Table.End.CUT
var ticks := 0  # played in this match
var next_number := 1

## These start with the slot's index, as the link sends them.
var state_row := PackedFloat32Array()
var seats_row := PackedFloat32Array()
var places_row := PackedFloat32Array()
## By role: the observations, the rewards and each group, all without the slot in front.
var role_rows: Array[Array] = []

var _copy: Copy
var _is_comparing: bool
var _option_names: Array
var _roles: Array[Role]
var _role_at: Array[Role] = []  # by seat
var _starting := false
var _last_tick := 0.0
var _acting := PackedByteArray()


func _init(slot_index: int, stage: Stage) -> void:
	index = slot_index
	_is_comparing = stage.is_comparing
	_copy = Copy.new(index, stage)
	_copy.finished.connect(finished.emit)
	_copy.leaving.connect(_on_leaving)
	arena = _copy.arena
	_option_names = arena.options.keys()
	_acting.resize(arena.seats)


## The roles, as this slot's match shows them.
func lay_out() -> Array[Role]:
	_copy.wake()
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
	role_rows.resize(roles.size())
	_role_at.resize(_acting.size())
	for role in roles:
		for seat in role.seats:
			_role_at[seat] = role


func start(new_request: PackedFloat32Array, new_holders: PackedInt32Array, step_ticks: int) -> void:
	request = new_request
	holders = new_holders
	has_bots = _is_comparing or holders.count(Table.CLIENT) < holders.size()
	end = Table.End.RUNNING
	ticks = 0
	next_number = next_number % Limits.MAX_WHOLE_NUMBER + 1
	_write_state()
	var options: Dictionary[String, float] = {}
	for at in _option_names.size():
		options[_option_names[at]] = request[Table.OPTIONS + at]
	_starting = true
	is_loading = true
	_copy.set_enabled(false)
	await _copy.start(int(request[Table.SEED]), options, step_ticks)
	arena = _copy.arena
	if DecisionLog.is_wanted:
		decisions = DecisionLog.new(arena)
	is_loading = false


func hand_over(seats: PackedInt32Array, bot: int) -> void:
	for seat in seats:
		holders[seat] = bot
	has_bots = true
	if end == Table.End.RUNNING and not _starting:
		_write_seats()


func stop(cause: Table.End) -> void:
	if end == Table.End.RUNNING:
		end = cause
		_write_state()
		_look()
		arena.rinkside_inputs.release_all()
		_copy.set_enabled(false)


## Stop a match that the arena has finished. One that finishes as it starts stops when it wakes.
func hold_finished() -> void:
	if end == Table.End.RUNNING and not (_starting or arena.running):
		stop(Table.End.FINISHED)


func play_bots() -> void:
	if _is_comparing:
		Reseeder.reseed(Reseeder.Phase.ARENA)
	if ticks % arena.decision_ticks == 0:
		for seat in holders.size():
			if holders[seat] != Table.CLIENT and _acting[seat]:
				arena.play_bot(seat, arena.bots[holders[seat] - 1])


## Put a player's row of commands in force on those of its seats that no bot holds.
func obey(seats: PackedInt32Array, commands: PackedFloat32Array) -> void:
	for seat in seats:
		if holders[seat] == Table.CLIENT and _acting[seat] and seat not in arena.person_seats:
			arena.obey(seat, _role_at[seat].action(commands, seat))


func end_step(step_ticks: int) -> void:
	if end != Table.End.RUNNING:
		return
	if _starting:
		_starting = false
		_last_tick = arena.max_seconds * Engine.physics_ticks_per_second if arena.max_seconds else INF
		_copy.wake()
	else:
		ticks += step_ticks
	if not arena.running:
		stop(Table.End.FINISHED)
	elif ticks >= _last_tick:
		stop(Table.End.CUT)
	else:
		_look()


func _on_leaving() -> void:
	if not _starting:
		stop(Table.End.FINISHED)


func _look() -> void:
	if _is_comparing:
		Reseeder.reseed(Reseeder.Phase.ARENA)
	if ticks == 0 or end != Table.End.RUNNING or _has_acting_changed():
		_write_seats()
	for at in _roles.size():
		role_rows[at] = _roles[at].rows(arena, holders)


func _has_acting_changed() -> bool:
	for seat in _acting.size():
		if int(arena.is_acting(seat)) != _acting[seat]:
			return true
	return false


func _write_state() -> void:
	state_row = [index]
	state_row.append_array(request)
	state_row.append(end)


func _write_seats() -> void:
	seats_row = [index]
	var results := arena.results
	for seat in holders.size():
		var acting := end == Table.End.RUNNING and arena.is_acting(seat)
		if _acting[seat] and not acting:
			arena.rinkside_inputs.release(seat)
		_acting[seat] = int(acting)
		seats_row.append(holders[seat])
		seats_row.append(_acting[seat])
		seats_row.append(results[seat])
	places_row = [index] + Array(arena.places)
