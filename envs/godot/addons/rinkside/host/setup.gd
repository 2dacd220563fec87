extends RefCounted
## How to host: as the launcher's variables say, or the arguments after `--`.

const Limits := preload("../link/limits.gd")

const FLAGS: PackedStringArray = ["host", "bind", "port", "matches", "realtime"]
const PREFIX := "--rinkside-"
const MAX_PORT := 65_535

var launched := OS.has_environment("RINKSIDE_MATCHES")
var hosting := launched or PREFIX + "host" in OS.get_cmdline_user_args()
var token := OS.get_environment(Limits.TOKEN_VARIABLE).strip_edges()
var comparing := OS.has_environment("RINKSIDE_COMPARING")
## Where to leave the reason, if copies turn out unable to share a process.
var profile := OS.get_environment("RINKSIDE_PROFILE")
var bind: String
var port: int
var matches: int
var realtime: bool


## Fill in the rest. Each error raises the alarm, which stops the game.
func read() -> void:
	var given := _arguments()
	if launched:
		given = {
			matches = OS.get_environment("RINKSIDE_MATCHES"),
			realtime = OS.get_environment("RINKSIDE_REALTIME"),
		}
	bind = given.get("bind", "127.0.0.1")
	port = _number("port", given.get("port", "0"), 0, MAX_PORT)
	matches = _number("matches", given.get("matches", "1"), 1, Limits.MAX_MATCHES)
	realtime = given.get("realtime") == "1"
	if not bind.is_valid_ip_address():
		push_error("Rinkside: %sbind is '%s', but must be an IP address" % [PREFIX, bind])
	elif not (token or Limits.is_loopback(bind)):
		var message := "Rinkside: listening on %s lets other machines in; set %s to a long secret"
		push_error(message % [bind, Limits.TOKEN_VARIABLE])


static func _arguments() -> Dictionary:
	var given := {}
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with(PREFIX):
			var words := argument.trim_prefix(PREFIX).split("=", true, 1)
			if words[0] not in FLAGS:
				push_error(
					"Rinkside: %s is unknown; after %s comes one of %s" % [argument, PREFIX, FLAGS]
				)
			given[words[0]] = words[1] if words.size() > 1 else "1"
	return given


static func _number(what: String, text: String, low: int, high: int) -> int:
	if not (text.is_valid_int() and low <= float(text) and float(text) <= high):
		push_error("Rinkside: %s is '%s', but must be from %d to %d" % [what, text, low, high])
	return int(text)
