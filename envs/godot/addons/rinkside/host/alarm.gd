extends Logger
## Raises the alarm at a script error or an error of the addon, once Godot has printed it.
##
## Godot itself would carry on, and a trainer would wait for ever or learn from a broken game.

var _on_alarm: Callable


func _init(on_alarm: Callable) -> void:
	_on_alarm = on_alarm


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	message: String,
	_rationale: String,
	_editor_notify: bool,
	error_type: int,
	_backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_SCRIPT or message.begins_with("Rinkside:"):
		_on_alarm.call()
