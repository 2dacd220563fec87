extends Node
## Decodes each [type, hex] in the file named by JOB and encodes it again. Null if it is refused.

const Protobuf := preload("res://addons/rinkside/link/protobuf.gd")


func _ready() -> void:
	var again := []
	for pair: Array in JSON.parse_string(FileAccess.get_file_as_string(OS.get_environment("JOB"))):
		var message := Protobuf.decode(pair[0], pair[1].hex_decode())
		again.append(Protobuf.encode(pair[0], message).hex_encode() if message else null)
	print(JSON.stringify(again))
	get_tree().quit()
