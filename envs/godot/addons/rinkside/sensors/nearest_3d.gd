@tool
class_name RinksideNearest3D
extends RinksideSensor3D
## A bot sees the offset, the velocity and the distance of the nearest visible nodes of a group.

const Nearest := preload("nearest.gd")

@export var group := &""
@export_range(1, 256) var most := 8
@export_range(0.01, 200, 0.01, "or_greater", "suffix:m") var radius := 20.0
## Further numbers or booleans of each node, such as [code]health[/code] or [code]scale:x[/code].
@export var properties: PackedStringArray = []

var _nearest := Nearest.new(self, Vector3.ZERO)


func declaration() -> Dictionary:
	return _nearest.declaration()


func read(called: String) -> Dictionary:
	return {called: _nearest.read()}


func blank(called: String) -> Dictionary:
	return {called: []}


func _lines() -> PackedVector3Array:
	return _flat(_nearest.lines())
