extends RefCounted
## The host's end of the link, without a socket or a clock.
##
## - An address that has not returned a cookie costs no memory and gets no more bytes than it sent.
## - Only datagrams with a live connection's address and id change anything.
## - A client that breaks the rules is told why and dropped. So is a silent one, after a deadline.
## - In lockstep a command carries the number of the frame that it answers, so it counts once.

enum Cause { LEFT, REFUSED, FAULT, FULL }
## The parts of a connection's key.
enum { IP_ADDRESS, PORT, CONNECTION }

const Client := preload("client.gd")
const Limits := preload("limits.gd")
const Protobuf := preload("protobuf.gd")

const COOKIE_BYTES := 16
const REMEMBERED_GOODBYES := 1_024

## The datagrams to send, as {ip, port, data}.
var outgoing: Array[Dictionary] = []

var _frame := 0
var _vectors: Array[Dictionary]
var _game: Dictionary
var _matches: int
var _realtime: bool
var _token: PackedByteArray
var _crypto := Crypto.new()
var _secret := _crypto.generate_random_bytes(32)
var _clients: Dictionary[Array, Client] = {}
var _goodbyes: Dictionary[Array, PackedByteArray] = {}  # so that a late Join revives nothing


func _init(game: Dictionary, matches: int, realtime: bool, token: String) -> void:
	_game = game
	_matches = matches
	_realtime = realtime
	_token = token.to_utf8_buffer()


## The clients that hold seats, earliest first.
func players() -> Array[Client]:
	var seated: Array[Client] = []
	for client: Client in _clients.values():
		if client.seats:
			seated.append(client)
	return seated


## Whether there are players and all have answered the current lockstep frame.
func is_answered() -> bool:
	var seated := players()
	for player in seated:
		if player.stream.received != _frame:
			return false
	return not seated.is_empty()


## Make these vectors, which hold the whole state, the next frame.
func publish(vectors: Array[Dictionary]) -> void:
	_frame += 1
	_vectors = vectors


func receive(data: PackedByteArray, ip: String, port: int, now: float) -> void:
	if data.size() > Limits.LOOPBACK_DATAGRAM_BYTES:
		return
	var datagram := Protobuf.decode("Datagram", data)
	if "body" not in datagram:
		return
	var key := [ip, port, datagram.connection]
	if key in _clients:
		_from_client(key, datagram, now)
	elif datagram.body != "bye":
		_from_stranger(key, datagram, data.size(), now)


## Act on the time.
func poll(now: float) -> void:
	for key: Array in _clients.keys():
		var stream := _clients[key].stream
		if now - stream.heard_at > Limits.SILENCE_SECONDS:
			_drop(key, Cause.LEFT, "the client was silent for too long")
			continue
		if stream.sent < _frame and not stream.is_busy():
			var update := {vectors = _vectors}
			if not stream.acked:
				update.welcome = _clients[key].welcome
			stream.send(_frame, Protobuf.encode("Update", update), _realtime, now)
		stream.tick(now)
		for data in stream.outgoing:
			_post(key, data)
		stream.outgoing.clear()


func close(reason: String) -> void:
	for key: Array in _clients.keys():
		_drop(key, Cause.LEFT, reason)


func _from_client(key: Array, datagram: Dictionary, now: float) -> void:
	if datagram.body == "bye":
		_drop(key, Cause.LEFT, "")
		return
	var client := _clients[key]
	var payload: Variant = client.stream.receive(datagram, now)
	var fault := "" if payload == null else client.take_command(payload)
	if fault:
		_drop(key, Cause.FAULT, fault)
	elif client.stream.is_stuck():
		_drop(key, Cause.LEFT, "a datagram did not get through in %d tries" % Limits.MAX_TRIES)


func _from_stranger(key: Array, datagram: Dictionary, size: int, now: float) -> void:
	if key in _goodbyes:
		_post(key, _goodbyes[key])  # it has returned a cookie
	elif datagram.body == "join" and _is_proven(key, datagram.join.cookie, now):
		_admit(key, datagram.join, now)
	else:
		var reply := {connection = key[CONNECTION]}
		if datagram.body in ["hello", "join"]:
			reply.challenge = {version = Limits.VERSION, cookie = _cookie(key, now)}
		else:
			reply.bye = {}  # tells the client of a restarted host to start over
		var data := Protobuf.encode("Datagram", reply)
		if data.size() <= size:
			_post(key, data)


func _admit(key: Array, join: Dictionary, now: float) -> void:
	var free := range(_game.seats)
	for player in players():
		for seat in player.seats:
			free.erase(seat)
	var wanted := mini(join.seats, _game.seats)
	if join.whole_team:
		free = _first_team_in(free)
		wanted = free.size()
	if _token and not _crypto.constant_time_compare(_sign(_token, join.cookie), join.proof):
		var reason := "the token is wrong or missing; set %s to the host's" % Limits.TOKEN_VARIABLE
		_drop(key, Cause.REFUSED, reason)
	elif _clients.size() >= Limits.MAX_CLIENTS:
		_drop(key, Cause.FULL, "it has %d clients, the limit" % Limits.MAX_CLIENTS)
	elif join.whole_team and not free:
		_drop(key, Cause.FULL, "none of its teams has all its seats free")
	elif free.size() < wanted:
		var reason := "%d of its %d seats are free, not %d" % [free.size(), _game.seats, wanted]
		_drop(key, Cause.FULL, reason)
	else:
		var size := Limits.NETWORK_DATAGRAM_BYTES
		if Limits.is_loopback(key[IP_ADDRESS]):
			size = clampi(join.datagram_bytes, size, Limits.LOOPBACK_DATAGRAM_BYTES)
		var welcome := {
			game = _game,
			matches = _matches,
			realtime = _realtime,
			seats = free.slice(0, wanted),
			datagram_bytes = size,
		}
		_clients[key] = Client.new(welcome, key[CONNECTION], now)


## The seats of the lowest team that has them all among these, if there is one.
func _first_team_in(free: Array) -> Array:
	var teams := {}
	for seat: int in _game.seats:
		teams.get_or_add(_game.teams[seat] if _game.teams else seat, []).append(seat)
	teams.sort()
	for seats: Array in teams.values():
		if seats.all(free.has):
			return seats
	return []


func _cookie(key: Array, now: float) -> PackedByteArray:
	var period := floori(now / Limits.COOKIE_SECONDS)
	return _sign(_secret, var_to_bytes([key, period])).slice(0, COOKIE_BYTES)


func _is_proven(key: Array, cookie: PackedByteArray, now: float) -> bool:
	return (
		_crypto.constant_time_compare(_cookie(key, now), cookie)
		or _crypto.constant_time_compare(_cookie(key, now - Limits.COOKIE_SECONDS), cookie)
	)


func _sign(secret: PackedByteArray, message: PackedByteArray) -> PackedByteArray:
	return _crypto.hmac_digest(HashingContext.HASH_SHA256, secret, message)


func _drop(key: Array, cause: Cause, reason: String) -> void:
	var bye := {cause = cause, reason = reason.left(Limits.MAX_REASON_LENGTH)}
	_clients.erase(key)
	_goodbyes[key] = Protobuf.encode("Datagram", {connection = key[CONNECTION], bye = bye})
	_post(key, _goodbyes[key])
	if _goodbyes.size() > REMEMBERED_GOODBYES:
		_goodbyes.erase(_goodbyes.keys()[0])


func _post(key: Array, data: PackedByteArray) -> void:
	outgoing.append({ip = key[IP_ADDRESS], port = key[PORT], data = data})
