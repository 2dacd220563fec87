extends RefCounted
## What the host keeps of one client: its seats, its stream and its newest orders.

const Limits := preload("limits.gd")
const Mirror := preload("mirror.gd")
const Protobuf := preload("protobuf.gd")
const Stream := preload("stream.gd")
const Table := preload("table.gd")

var welcome: Dictionary
var seats: PackedInt32Array
var stream: Stream
var requests: Mirror
var holders: Mirror
var commands: Mirror
## Whether a command has come since the referee last looked.
var has_news := false

var _mirrors: Dictionary[int, Mirror]


func _init(its_welcome: Dictionary, connection: int, now: float) -> void:
	welcome = its_welcome
	seats = welcome.seats
	var game: Dictionary = welcome.game
	var delay := Table.counter("delay", game.decision_ticks)
	var request: Array = [Table.counter("number"), Table.counter("seed"), delay] + game.options
	var holder := Table.counter("holder", game.bots.size())
	requests = Mirror.new("request", request, 1, welcome.matches)
	holders = Mirror.new("holders", [holder], game.seats, welcome.matches)
	commands = Mirror.new("commands", game.commands, game.seats, welcome.matches)
	_mirrors = {Table.REQUEST: requests, Table.HOLDERS: holders, Table.COMMANDS: commands}
	var largest := 3 * (requests.size() + holders.size() + commands.size())
	stream = Stream.new(connection, welcome.datagram_bytes, largest + Limits.PART_HEADER_BYTES, now)


## Apply a command whole, or not at all. Returns why it is refused, or "".
func take_command(payload: PackedByteArray) -> String:
	if not welcome.realtime and stream.received > stream.sent:
		return "a command answers a frame that was never sent"
	var update := Protobuf.decode("Update", payload)
	if update.is_empty():
		return "an update is not a protobuf Update message"
	var checked: Dictionary[int, PackedFloat32Array] = {}
	for vector: Dictionary in update.vectors:
		if vector.id not in _mirrors or vector.id in checked:
			return "vector id %d is not in the channel table, or comes twice" % vector.id
		var problem := _mirrors[vector.id].check(vector.values)
		if problem:
			return problem
		checked[vector.id] = vector.values
	for id in checked:
		_mirrors[id].write(checked[id])
	has_news = true
	return ""
