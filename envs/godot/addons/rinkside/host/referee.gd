extends RefCounted
## Turns what the players ask for into matches: when one starts, who sits where, what is in force.
##
## Any player's request cuts a running match short. The next starts once every player has asked,
## so an ended match holds until all have seen it. The earliest player chooses the seed, the delay,
## the options and the bots on unclaimed seats.

const Client := preload("../link/client.gd")
const DecisionLog := preload("decision_log.gd")
const Limits := preload("../link/limits.gd")
const Role := preload("role.gd")
const Slot := preload("slot.gd")
const Stage := preload("stage.gd")
const Table := preload("../link/table.gd")

## The `Game` message of the handshake.
var game: Dictionary

var _slots: Array[Slot] = []
var _roles: Array[Role]
var _has_places: bool
var _realtime: bool
var _house_bot: int
var _seats: int
var _defaults: Array  # of the options
var _step_ticks: int
var _seated: Array[Client] = []
var _finished: Array[Slot] = []
var _delayed: Dictionary[int, Array] = {}  # by tick, the calls that put commands in force


func _init(stage: Stage, matches: int, realtime: bool) -> void:
	_realtime = realtime
	for index in matches:
		var slot := Slot.new(index, stage)
		slot.finished.connect(_on_finished.bind(slot))
		_slots.append(slot)
	var arena := _slots[0].arena
	_house_bot = arena.bots.size()
	_seats = arena.seats
	_defaults = arena.options.values()
	_step_ticks = 1 if realtime else arena.decision_ticks
	for slot in _slots:
		_start(slot, [])


## Whether a scene that is alone needs another step to start. Copies never do.
func is_loading() -> bool:
	return _slots[0].is_loading


## Learn the [member game] from the first match, once its reset has taken effect.
func declare() -> void:
	_roles = _slots[0].lay_out()
	for slot in _slots:
		slot.use_roles(_roles)
	game = Table.game(_slots[0].arena, _roles)
	_has_places = Table.has_places(_slots[0].arena)


## Take the players' requests and commands, before a step's first tick.
func begin_step(players: Array[Client]) -> void:
	if players != _seated:
		_unseat_leavers(players)
	for slot in _slots:
		var asking := 0
		for player in players:
			if player.requests.rows[slot.index][Table.NUMBER] == slot.next_number:
				asking += 1
		if asking:
			slot.stop(Table.End.CUT)
		if slot.end == Table.End.RUNNING:
			_take_commands(slot, players)
		elif asking == players.size():
			_start(slot, players)
	for player in players:
		player.has_news = false


## Put in force the commands whose delay is this many of the step's ticks.
func obey_delayed(ticks_passed: int) -> void:
	if DecisionLog.has_person:
		_slots[0].decisions.read_keys()
	if ticks_passed in _delayed:
		for obey: Callable in _delayed[ticks_passed]:
			obey.call()
		_delayed.erase(ticks_passed)


## Stop the matches that finished in the last tick, while the others play on.
func hold_finished() -> void:
	while _finished:
		_finished.pop_back().hold_finished()


## The vectors of the frame that follows a step's last tick. They hold every row.
func end_step() -> Array[Dictionary]:
	obey_delayed(game.decision_ticks)
	var states := PackedFloat32Array()
	var seats := PackedFloat32Array()
	var places := PackedFloat32Array()
	var decisions := _decisions() if DecisionLog.is_wanted else PackedFloat32Array()
	for slot in _slots:
		slot.end_step(_step_ticks)
		states.append_array(slot.state_row)
		seats.append_array(slot.seats_row)
		if _has_places:
			places.append_array(slot.places_row)
	var vectors: Array[Dictionary] = [
		{id = Table.MATCH, values = states}, {id = Table.SEATS, values = seats}
	]
	for role in _roles.size():
		for at in range(0 if _roles[role].observer.flat.names else 1, _slots[0].role_rows[role].size()):
			vectors.append(_role_vector(role, at))
	if _has_places:
		vectors.append({id = _roles[-1].next_id(), values = places})
	if decisions:
		vectors.append({id = _roles[-1].next_id() + 1, values = decisions})
	return vectors


func _decisions() -> PackedFloat32Array:
	var values := PackedFloat32Array()
	for slot in _slots:
		slot.decisions.end_step()
		values.append(slot.index)
		values.append_array(slot.decisions.row)
	return values


## The last look is taken after the rest of this tick's scripts, but before what they have freed goes.
func _on_finished(slot: Slot) -> void:
	_finished.append(slot)
	hold_finished.call_deferred()


func _role_vector(role: int, at: int) -> Dictionary:
	var values := PackedFloat32Array()
	var data := PackedByteArray()
	for slot in _slots:
		var row: Variant = slot.role_rows[role][at]
		values.append(slot.index)
		if row is PackedByteArray:
			data.append_array(row)
		else:
			values.append_array(row)
	return {id = _roles[role].first_id + at, values = values, data = data}


func _unseat_leavers(players: Array[Client]) -> void:
	for leaver in _seated:
		if leaver not in players:
			for slot in _slots:
				slot.hand_over(leaver.seats, _house_bot)
	_seated = players


func _take_commands(slot: Slot, players: Array[Client]) -> void:
	if slot.has_bots:
		slot.play_bots()
	# A new match has no earlier command to linger.
	var delay := 0 if _realtime or slot.ticks == 0 else int(slot.request[Table.DELAY])
	for player in players:
		if player.has_news and delay:
			var obey := slot.obey.bind(player.seats, player.commands.rows[slot.index])
			_delayed.get_or_add(delay, []).append(obey)
		elif player.has_news:
			slot.obey(player.seats, player.commands.rows[slot.index])


func _start(slot: Slot, players: Array[Client]) -> void:
	var holders := PackedInt32Array()
	for seat in _seats:
		var chosen := int(players[0].holders.rows[slot.index][seat]) if players else Table.CLIENT
		holders.append(_house_bot if chosen == Table.CLIENT else chosen)
	for player in players:
		for seat in player.seats:
			holders[seat] = int(player.holders.rows[slot.index][seat])
	var request := players[0].requests.rows[slot.index] if players else _house_request(slot)
	slot.start(request, holders, _step_ticks)


func _house_request(slot: Slot) -> PackedFloat32Array:
	return [slot.next_number, randi() % Limits.MAX_WHOLE_NUMBER, 0] + _defaults
