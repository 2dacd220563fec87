extends Node
## Puts the referee's matches behind a UDP socket, and holds Godot's clock until they may advance.

const HostEnd := preload("../link/host_end.gd")
const Referee := preload("referee.gd")
const Setup := preload("setup.gd")
const Stage := preload("stage.gd")

const BEFORE_ALL := -2_000_000_000
const RECEIVE_BUFFER_BYTES := 1 << 20
const DRAIN_DATAGRAMS := 512  # a flood cannot starve the game
const MAX_CATCH_UP_SECONDS := 0.25  # a host that falls further behind lets its clock slip
const MIN_NAP_SECONDS := 0.000_05
const MAX_NAP_SECONDS := 0.005

var _socket := PacketPeerUDP.new()
var _referee: Referee
var _end: HostEnd
var _realtime: bool
var _step_ticks: int
var _tick := 0  # within the step
var _tick_at := 0.0


func serve(scene: PackedScene, setup: Setup) -> void:
	set_physics_process(false)
	process_physics_priority = BEFORE_ALL
	process_mode = PROCESS_MODE_ALWAYS
	if _socket.bind(setup.port, setup.bind, RECEIVE_BUFFER_BYTES) != OK:
		push_error("Rinkside: cannot listen on %s, port %d" % [setup.bind, setup.port])
	_realtime = setup.realtime
	var stage := Stage.new(scene)
	add_child(stage)
	_referee = Referee.new(stage, setup.matches, _realtime)
	await get_tree().process_frame
	await get_tree().physics_frame
	_referee.declare()
	_step_ticks = 1 if _realtime else _referee.game.decision_ticks
	_end = HostEnd.new(_referee.game, setup.matches, _realtime, setup.token)
	set_physics_process(true)
	var host := "[%s]" % setup.bind if ":" in setup.bind else setup.bind
	# A release build does not flush its standard output.
	printerr("listening on %s:%d" % [host, _socket.get_local_port()])


func close(reason: String) -> void:
	if _end:
		_end.close(reason)
		_flush()


func _exit_tree() -> void:
	close("the game quit")


## Runs before every other node's tick, so it sees all that the last tick did.
func _physics_process(_delta: float) -> void:
	_referee.hold_finished()
	if _tick == 0:
		_end.publish(_referee.end_step())
		_wait()
		_referee.begin_step(_end.players())
	else:
		_pump()
		_referee.obey_delayed(_tick)
	_tick = (_tick + 1) % _step_ticks


## Naps and polls, because PacketPeerUDP.wait() has no timeout.
func _wait() -> void:
	var since := _now()
	_tick_at = maxf(_tick_at + 1.0 / Engine.physics_ticks_per_second, since - MAX_CATCH_UP_SECONDS)
	_pump()
	while not _may_step():
		OS.delay_usec(int(1e6 * clampf((_now() - since) / 8, MIN_NAP_SECONDS, MAX_NAP_SECONDS)))
		_pump()


func _may_step() -> bool:
	return _now() >= _tick_at if _realtime else _end.is_answered()


func _pump() -> void:
	for _datagram in mini(_socket.get_available_packet_count(), DRAIN_DATAGRAMS):
		var data := _socket.get_packet()
		_end.receive(data, _socket.get_packet_ip(), _socket.get_packet_port(), _now())
	_end.poll(_now())
	_flush()


func _flush() -> void:
	for letter in _end.outgoing:
		_socket.set_dest_address(letter.ip, letter.port)
		_socket.put_packet(letter.data)  # a failure is a loss like any other
	_end.outgoing.clear()


static func _now() -> float:
	return Time.get_ticks_usec() / 1e6
