extends RefCounted
## Turns what the players ask for into matches: when one starts, who sits where, what is in force.
##
## Any player's request cuts a running match short. The next starts once every player has asked,
## so an ended match holds until all have seen it. The earliest player chooses the seed, the delay,
## the options and the bots on unclaimed seats.

const Client := preload("../link/client.gd")
const Limits := preload("../link/limits.gd")
const Slot := preload("slot.gd")
const Stage := preload("stage.gd")
const Table := preload("../link/table.gd")

## The `Game` message of the handshake.
var game: Dictionary

var _slots: Array[Slot] = []
var _realtime: bool
var _house_bot: int
var _seated: Array[Client] = []
var _finished: Array[Slot] = []
var _delayed: Dictionary[int, Array] = {}  # by tick, the calls that put commands in force


func _init(stage: Stage, matches: int, realtime: bool) -> void:
	_realtime = realtime
	for index in matches:
		var slot := Slot.new(index, stage)
		slot.arena.finished.connect(func() -> void: _finished.append(slot))
		_slots.append(slot)
		_house_bot = slot.arena.bots.size()
		_start(slot, [])


## Learn the [member game] from the first match, once its reset has taken effect.
func declare() -> void:
	var layouts := _slots[0].lay_out()
	for slot in _slots:
		slot.observer = layouts[0]
		slot.earned = layouts[1]
	game = Table.game(_slots[0].arena, layouts[0], layouts[1].names)


## Take the players' requests and commands, before a step's first tick.
func begin_step(players: Array[Client]) -> void:
	_unseat_leavers(players)
	for slot in _slots:
		if _take_requests(slot, players):
			_start(slot, players)
		elif slot.end == Table.End.RUNNING:
			slot.play_bots()
			for player in players:
				_take_commands(slot, player)
	for player in players:
		player.has_news = false


## Put in force the commands whose delay is this many of the step's ticks.
func obey_delayed(ticks_passed: int) -> void:
	for obey: Callable in _delayed.get(ticks_passed, []):
		obey.call()
	_delayed.erase(ticks_passed)


## Stop the matches that finished in the last tick, while the others play on.
func hold_finished() -> void:
	while _finished:
		var slot: Slot = _finished.pop_back()
		if not slot.arena.running:
			slot.stop(Table.End.FINISHED)


## The vectors of the frame that follows a step's last tick. They hold every row.
func end_step() -> Array[Dictionary]:
	obey_delayed(game.decision_ticks)
	var states := PackedFloat32Array()
	var seats := PackedFloat32Array()
	var observations := PackedFloat32Array()
	var rewards := PackedFloat32Array()
	var ticks: int = 1 if _realtime else game.decision_ticks
	for slot in _slots:
		slot.end_step(ticks)
		states.append(slot.index)
		states.append_array(slot.request)
		states.append(slot.end)
		seats.append_array(slot.seats_row)
		observations.append_array(slot.observations_row)
		rewards.append_array(slot.rewards_row)
	var vectors: Array[Dictionary] = [
		{id = Table.MATCH, values = states},
		{id = Table.SEATS, values = seats},
		{id = Table.REWARDS, values = rewards},
	]
	if _slots[0].observer.flat.names:
		vectors.append({id = Table.OBSERVATIONS, values = observations})
	for at in _slots[0].observer.groups.size():
		vectors.append(_group_vector(at))
	return vectors


func _group_vector(at: int) -> Dictionary:
	var values := PackedFloat32Array()
	var data := PackedByteArray()
	for slot in _slots:
		values.append(slot.index)
		if slot.observer.groups[at].holds_bytes:
			data.append_array(slot.group_rows[at])
		else:
			values.append_array(slot.group_rows[at])
	return {id = Table.FIRST_GROUP + at, values = values, data = data}


func _unseat_leavers(players: Array[Client]) -> void:
	for leaver in _seated:
		if leaver not in players:
			for slot in _slots:
				for seat in leaver.seats:
					slot.holders[seat] = _house_bot
	_seated = players


## Whether a new match is due in this slot.
func _take_requests(slot: Slot, players: Array[Client]) -> bool:
	var asking := 0
	for player in players:
		if player.requests.rows[slot.index][Table.NUMBER] == slot.next_number:
			asking += 1
	if asking:
		slot.stop(Table.End.CUT)
	return asking == players.size() and slot.end != Table.End.RUNNING


func _take_commands(slot: Slot, player: Client) -> void:
	if not player.has_news:
		return
	var commands := player.commands.rows[slot.index]
	# A new match has no earlier command to linger.
	var delay := 0 if _realtime or slot.ticks == 0 else int(slot.request[Table.DELAY])
	if delay:
		_delayed.get_or_add(delay, []).append(slot.obey.bind(player.seats, commands))
	else:
		slot.obey(player.seats, commands)


func _start(slot: Slot, players: Array[Client]) -> void:
	var holders := PackedInt32Array()
	for seat in slot.arena.seats:
		var chosen := int(players[0].holders.rows[slot.index][seat]) if players else Table.CLIENT
		holders.append(_house_bot if chosen == Table.CLIENT else chosen)
	for player in players:
		for seat in player.seats:
			holders[seat] = int(player.holders.rows[slot.index][seat])
	slot.start(players[0].requests.rows[slot.index] if players else _house_request(slot), holders)


func _house_request(slot: Slot) -> PackedFloat32Array:
	var request := PackedFloat32Array([slot.next_number, randi() % Limits.MAX_WHOLE_NUMBER, 0])
	for option in slot.arena.option_fields:
		request.append(option.default)
	return request
