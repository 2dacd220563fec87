@tool
extends Node
## Runs one `rinkside` command without blocking the editor, and hands over its output by the line.

## A line of JSON.
signal event(fields: Dictionary)
## Any other line.
signal text(line: String)
signal ended(status: int)

const INTERRUPTED := 130  # the exit status of a command that was stopped
const READ_BYTES := 65_536
const NEWLINE := 10

var _process_info: Dictionary
var _unread := {stderr = PackedByteArray(), stdio = PackedByteArray()}


func is_running() -> bool:
	return not _process_info.is_empty()


func run(program: String, arguments: PackedStringArray) -> void:
	if not OS.has_environment("GODOT"):
		OS.set_environment("GODOT", OS.get_executable_path())
	_process_info = OS.execute_with_pipe(program, arguments, false)
	set_process(is_running())
	if not is_running():
		ended.emit(-1)


## `train --stream` then saves and ends.
func ask_to_stop() -> void:
	if is_running():
		_process_info.stdio.store_line("stop")


## The game that it has launched then exits too.
func kill() -> void:
	if is_running():
		OS.kill(_process_info.pid)
		_process_info = {}
		set_process(false)
		ended.emit(INTERRUPTED)


func _ready() -> void:
	set_process(false)


func _process(_delta: float) -> void:
	var pid: int = _process_info.pid
	var is_over := not OS.is_process_running(pid)  # asked first, so that no output comes later
	for pipe: String in _unread:
		_read(pipe)
	if is_over:
		_process_info = {}
		set_process(false)
		ended.emit(OS.get_process_exit_code(pid))


func _read(pipe: String) -> void:
	var bytes: PackedByteArray = _unread[pipe] + _process_info[pipe].get_buffer(READ_BYTES)
	var whole := bytes.rfind(NEWLINE) + 1
	_unread[pipe] = bytes.slice(whole)
	for line in bytes.slice(0, whole).get_string_from_utf8().split("\n", false):
		var json := JSON.new()
		if json.parse(line) == OK and json.data is Dictionary:
			event.emit(json.data)
		else:
			text.emit(line.strip_edges(false))
