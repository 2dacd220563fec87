extends Node
## Puts the referee's matches behind a UDP socket, and holds Godot's clock until they may advance.

const CopyGuard := preload("copy_guard.gd")
const HostEnd := preload("../link/host_end.gd")
const Referee := preload("referee.gd")
const Setup := preload("setup.gd")
const SharedLines := preload("shared_lines.gd")
const Stage := preload("stage.gd")
const Visibility := preload("visibility.gd")
const Waker := preload("waker.gd")

const BEFORE_ALL := -2_000_000_000
const RECEIVE_BUFFER_BYTES := 1 << 20
const DRAIN_DATAGRAMS := 512  # a flood cannot starve the game
const MAX_CATCH_UP_SECONDS := 0.25  # a host that falls further behind lets its clock slip
const NAP_SECONDS := 0.002  # between two looks at the socket, while time passes in the game
const LOADING_FRAMES := 6  # more than a start can take, and the same number for copies as alone
const WARNING := "rinkside warning: "

var _socket := PacketPeerUDP.new()
var _waker: Waker
var _visibility := Visibility.new()
var _referee: Referee
var _end: HostEnd
var _realtime: bool
var _step_ticks: int
var _tick := 0  # within the step
var _tick_at := 0.0
var _pumped_at := 0.0


func serve(scene: PackedScene, setup: Setup) -> void:
	set_physics_process(false)
	process_physics_priority = BEFORE_ALL
	process_mode = PROCESS_MODE_ALWAYS
	if _socket.bind(setup.port, setup.bind, RECEIVE_BUFFER_BYTES) != OK:
		push_error("Rinkside: cannot listen on %s, port %d" % [setup.bind, setup.port])
	_realtime = setup.realtime
	_waker = Waker.new(setup.bind, _socket.get_local_port())
	_prepare_window()
	await _load(Stage.new(scene, setup.matches, setup.comparing), setup.matches)
	if setup.comparing:
		for line in SharedLines.find():
			printerr(WARNING, line)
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
	if _waker:
		_waker.stop()


## Without a display Godot's window has 100 × 100 pixels, which a game may measure.
func _prepare_window() -> void:
	var window := get_tree().root
	if DisplayServer.get_name() == "headless":
		RenderingServer.render_loop_enabled = false
		window.size.x = ProjectSettings.get_setting("display/window/size/viewport_width")
		window.size.y = ProjectSettings.get_setting("display/window/size/viewport_height")
	elif not RenderingServer.render_loop_enabled:  # only camera sensors are to draw
		var viewport := window.get_viewport_rid()
		RenderingServer.viewport_attach_to_screen(viewport, Rect2(), DisplayServer.INVALID_WINDOW_ID)
		RenderingServer.viewport_set_update_mode(viewport, RenderingServer.VIEWPORT_UPDATE_DISABLED)


func _load(stage: Stage, matches: int) -> void:
	add_child(stage)
	var sample := stage.instantiate()
	var guard := CopyGuard.new() if matches > 1 else null
	if guard:
		get_tree().root.add_child(guard)
		guard.guard(stage.scene, not sample[1].rinkside_inputs.branches.is_empty())
	var is_off_screen: bool = guard and sample[1].spacing and not stage.is_comparing
	if not (RenderingServer.render_loop_enabled or is_off_screen):
		_visibility.watch(get_tree())
	sample[0].free()
	_referee = Referee.new(stage, matches, _realtime)
	for _frame in LOADING_FRAMES:
		await get_tree().process_frame
		await get_tree().physics_frame
	_referee.declare()
	stage.time_scale = Engine.time_scale
	if guard:
		guard.watch_autoloads()


## Runs before every other node's tick, so it sees all that the last tick did.
func _physics_process(_delta: float) -> void:
	_referee.hold_finished()
	if _tick == 0 and not _referee.is_loading():
		_visibility.update()
		_end.publish(_referee.end_step())
		_wait()
		_referee.begin_step(_end.players())
	else:
		_referee.obey_delayed(_tick)
		if _now() - _pumped_at > NAP_SECONDS:
			_pump()
	_tick = (_tick + 1) % _step_ticks


func _wait() -> void:
	_tick_at = maxf(_tick_at + 1.0 / Engine.physics_ticks_per_second, _now() - MAX_CATCH_UP_SECONDS)
	if _realtime or _now() - _pumped_at > NAP_SECONDS:
		_pump()
	else:  # nothing is waiting to be read, and the client is waiting for the frame
		_end.poll(_now())
		_flush()
	while _realtime and _now() < _tick_at:
		OS.delay_usec(int(1e6 * clampf(_tick_at - _now(), 0, NAP_SECONDS)))
		_pump()
	while not (_realtime or _end.is_answered()):
		_socket.wait()
		_pump()


func _pump() -> void:
	_pumped_at = _now()
	for _datagram in mini(_socket.get_available_packet_count(), DRAIN_DATAGRAMS):
		var data := _socket.get_packet()
		if data.size() > 1:  # not the waker's
			_end.receive(data, _socket.get_packet_ip(), _socket.get_packet_port(), _pumped_at)
	_end.poll(_pumped_at)
	_flush()


func _flush() -> void:
	for letter in _end.outgoing:
		_socket.set_dest_address(letter.ip, letter.port)
		_socket.put_packet(letter.data)  # a failure is a loss like any other
	_end.outgoing.clear()


static func _now() -> float:
	return Time.get_ticks_usec() / 1e6
