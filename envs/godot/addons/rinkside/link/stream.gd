extends RefCounted
## Carries numbered updates over datagrams that may be lost, repeated or reordered.
##
## - An update is cut into parts and handed over whole or not at all, never after a newer one.
## - At most one window of parts is unconfirmed, so a default socket buffer holds them.
## - Data is sent again only when the receiver names it. A timer sends just a tiny probe.

const Limits := preload("limits.gd")
const Protobuf := preload("protobuf.gd")

var outgoing: Array[PackedByteArray] = []
var sent := 0  # our newest update
var acked := 0  # our newest update that the peer has whole
var received := 0  # the peer's newest update that we have whole
var heard_at: float

var _connection: int
var _datagram_bytes: int
var _max_bytes: int  # of an update from the peer

var _parts: Array[PackedByteArray] = []  # of the update that awaits confirmation
var _first_missing := 0
var _tries := 0  # bursts in a row that began with that part
var _round := 0  # counts our bursts and probes
var _burst_round := 0
var _wait := 0.0
var _deadline: float

var _inbox: Dictionary[int, PackedByteArray] = {}  # the parts that have come, by index
var _inbox_update := [0, 0]  # their update's number and count


func _init(connection: int, datagram_bytes: int, max_bytes: int, now: float) -> void:
	_connection = connection
	_datagram_bytes = datagram_bytes
	_max_bytes = max_bytes
	heard_at = now
	_rest(now)


## Whether an update still awaits confirmation, so that no other may start.
func is_busy() -> bool:
	return not _parts.is_empty()


## Whether the peer keeps asking for a part that never gets through.
func is_stuck() -> bool:
	return _tries > Limits.MAX_TRIES


## Start an update. An expendable one that fits one part is sent once and forgotten.
func send(number: int, payload: PackedByteArray, expendable: bool, now: float) -> void:
	var size := _datagram_bytes - Limits.PART_HEADER_BYTES
	sent = number
	if expendable and payload.size() <= size:
		_emit("part", {update = number, count = 1, data = payload})
		_rest(now)
		return
	for at in range(0, maxi(payload.size(), 1), size):
		_parts.append(payload.slice(at, at + size))
	_tries = 0
	_burst(range(_parts.size()), now)


## Take in one of this connection's datagrams. Returns the update that it completes, or null.
func receive(datagram: Dictionary, now: float) -> Variant:
	if datagram.ack > sent or not _is_plausible(datagram):
		return null
	heard_at = now
	acked = maxi(acked, datagram.ack)
	if _parts and acked == sent:
		_parts.clear()
		_rest(now)
	match datagram.body:
		"part":
			return _take(datagram.part)
		"probe":
			_answer(datagram.probe)
		"receipt" when _parts and datagram.receipt.round >= _burst_round:
			_burst(datagram.receipt.missing, now)
	return null


func tick(now: float) -> void:
	if now < _deadline:
		return
	if _parts:
		_round += 1
		_emit("probe", {update = sent, count = _parts.size(), round = _round})
		_wait = minf(2 * _wait, Limits.LAST_PROBE_SECONDS)
		_deadline = now + _wait
	else:
		_emit("heartbeat", {})
		_rest(now)


func _is_plausible(datagram: Dictionary) -> bool:
	match datagram.body:
		"part":
			return _fits(datagram.part)
		"probe":
			return 0 < datagram.probe.count and datagram.probe.count <= Limits.MAX_PARTS
		"receipt":
			return datagram.receipt.round <= _round
	return datagram.body == "heartbeat"


## All parts but the last are of one size, so each of them tells the size of the whole.
func _fits(part: Dictionary) -> bool:
	if part.index >= part.count or part.count > Limits.MAX_PARTS or part.update > Limits.MAX_UPDATE:
		return false
	var like_it: int = 1 if part.index == part.count - 1 else part.count - 1
	return like_it * part.data.size() <= _max_bytes


func _take(part: Dictionary) -> Variant:
	if part.update > received:
		if not _is_in_inbox(part):
			_inbox_update = [part.update, part.count]
			_inbox.clear()
		_inbox[part.index] = part.data
		if _inbox.size() == part.count:
			received = part.update
			var payload := PackedByteArray()
			for index: int in part.count:
				payload.append_array(_inbox[index])
			return payload
	if part.round:
		_answer(part)
	return null


func _answer(probe: Dictionary) -> void:
	var missing := []
	var held: Dictionary = _inbox if _is_in_inbox(probe) else {}
	for index: int in probe.count if probe.update > received else 0:
		if index not in held:
			missing.append(index)
		if missing.size() == Limits.MAX_RECEIPT_PARTS:
			break
	_emit("receipt", {round = probe.round, missing = missing})


func _is_in_inbox(part_or_probe: Dictionary) -> bool:
	return _inbox_update == [part_or_probe.update, part_or_probe.count]


func _burst(wanted: Array, now: float) -> void:
	var count := _parts.size()
	var window := floori(float(Limits.WINDOW_BYTES) / _datagram_bytes)
	var indices := wanted.slice(0, window).filter(func(index: int) -> bool: return index < count)
	if indices.is_empty():
		return
	_tries = _tries + 1 if indices[0] == _first_missing else 1
	_first_missing = indices[0]
	_round += 1
	_burst_round = _round
	for index: int in indices:
		var part := {update = sent, count = count, index = index, data = _parts[index]}
		if index == indices[-1]:
			part.round = _round
		_emit("part", part)
	_wait = Limits.FIRST_PROBE_SECONDS
	_deadline = now + _wait


func _rest(now: float) -> void:
	_deadline = now + Limits.HEARTBEAT_SECONDS


func _emit(kind: String, body: Dictionary) -> void:
	var datagram := {"connection": _connection, "ack": received, kind: body}
	outgoing.append(Protobuf.encode("Datagram", datagram))
