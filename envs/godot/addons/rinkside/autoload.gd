extends Node
## Turns the game into a host when Rinkside launches it, or when it is given `-- --rinkside-host`.
## Otherwise it does nothing.

const Alarm := preload("host/alarm.gd")
const Server := preload("host/server.gd")
const Setup := preload("host/setup.gd")

## The scene of one match. If it is empty, that is the main scene.
const SCENE_SETTING := "rinkside/arena_scene"

var _setup := Setup.new()
var _alarm := Alarm.new(_stop.bind("the game stopped at an error"))
var _server: Server
var _input_watcher: Thread


func _init() -> void:
	if _setup.hosting:
		OS.add_logger(_alarm)  # before the main scene's scripts are parsed
	if _setup.launched:
		_input_watcher = Thread.new()
		_input_watcher.start(_exit_with_launcher)


func _enter_tree() -> void:
	if _setup.hosting:
		_host()


func _exit_tree() -> void:
	if _setup.launched:
		_stop("the game quit")


func _host() -> void:
	var scene := load(_scene_path()) as PackedScene  # before the main scene can trip over it
	if _alarm.summary():
		_stop("a script of the game does not parse")
	elif not scene:
		push_error("Rinkside: cannot load the arena's scene, '%s'" % _scene_path())
	await get_tree().root.ready
	get_tree().unload_current_scene()
	get_tree().paused = false
	_setup.read()
	_server = Server.new()
	add_child(_server)
	_server.serve(scene, _setup)


## The launcher holds standard input open, however it comes to end.
func _exit_with_launcher() -> void:
	while OS.read_buffer_from_stdin(1):
		pass
	_kill()


static func _scene_path() -> String:
	var path: String = ProjectSettings.get_setting(SCENE_SETTING, "")
	return path if path else ProjectSettings.get_setting("application/run/main_scene")


func _stop(reason: String) -> void:
	for error in _alarm.summary():
		printerr(error)
	if _setup.profile and _setup.matches > 1 and _alarm.cause:
		_note_in_profile()
		reason += "; from now on, each copy gets a process of its own"
	printerr("Rinkside: ", reason)
	if is_instance_valid(_server) and Thread.is_main_thread():
		_server.close(reason)
	_kill()


## The error may be the copies' fault. If it is not, it will come again when they are alone.
func _note_in_profile() -> void:
	var file := FileAccess.open(_setup.profile, FileAccess.READ_WRITE)
	if file:
		file.seek_end()
		file.store_line(_alarm.cause)
		file.close()


## Quitting would wait for the end of a frame that may be stuck, and then for the input watcher.
func _kill() -> void:
	OS.kill(OS.get_process_id())
