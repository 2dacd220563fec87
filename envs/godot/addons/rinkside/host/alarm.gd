extends Logger
## Raises the alarm at a script error or an error of the addon, once Godot has printed it.
##
## Godot itself would carry on, and a trainer would wait for ever or learn from a broken game.

const MAX_LISTED_SCRIPTS := 8

## The error that raised the alarm.
var cause := ""

var _on_alarm: Callable
var _parse_errors: Dictionary[String, String] = {}  # the first of each script


func _init(on_alarm: Callable) -> void:
	_on_alarm = on_alarm


## One broken script breaks all that use it, and their errors bury its own. This lists one of each.
func summary() -> PackedStringArray:
	return PackedStringArray(_parse_errors.values().slice(-MAX_LISTED_SCRIPTS))


func _log_error(
	_function: String,
	file: String,
	line: int,
	message: String,
	_rationale: String,
	_editor_notify: bool,
	error_type: int,
	_backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_SCRIPT and message.get_slice(" Error:", 0) in ["Parse", "Compile"]:
		_parse_errors.get_or_add(file, "%s:%d: %s" % [file, line, message])
		_on_alarm.call_deferred()  # the script at fault may be the last to load
	elif error_type == ERROR_TYPE_SCRIPT or message.begins_with("Rinkside:"):
		var place := " (%s:%d)" % [file, line] if error_type == ERROR_TYPE_SCRIPT else ""
		cause = message.trim_prefix("Rinkside: ") + place
		_on_alarm.call()
