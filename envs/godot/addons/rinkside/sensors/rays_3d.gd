@tool
class_name RinksideRays3D
extends RinksideSensor3D
## A fan of rays around its forward direction, -z. A bot sees how far each one gets.

const Rays := preload("rays.gd")

@export_range(1, 128) var count := 12
## The angle from the first ray to the last.
@export_range(0, 360, 1, "degrees") var spread := 360.0
## How many such fans lie above one another.
@export_range(1, 16) var rows := 1
## The angle from the lowest fan to the highest.
@export_range(0, 180, 1, "degrees") var vertical_spread := 40.0
@export_range(0.01, 100, 0.01, "or_greater", "suffix:m") var length := 10.0
@export_flags_3d_physics var collision_mask := 1
@export var collide_with_areas := false
## For each of these groups, the bot also sees which rays have hit one of its nodes.
@export var groups: PackedStringArray = []


func read(called: String) -> Dictionary:
	return Rays.cast(self, called, frame() * _ends(), PhysicsRayQueryParameters3D.new())


func blank(called: String) -> Dictionary:
	return Rays.blank(self, called, _ends().size())


func _ends() -> PackedVector3Array:
	var ends := PackedVector3Array()
	for pitch in Rays.angles(rows, vertical_spread):
		var ahead := length * Vector3.FORWARD.rotated(Vector3.RIGHT, pitch)
		for yaw in Rays.angles(count, spread):
			ends.append(ahead.rotated(Vector3.DOWN, yaw))
	return ends


func _lines() -> PackedVector3Array:
	var lines := PackedVector3Array()
	for end in _ends():
		lines.append_array([Vector3.ZERO, end])
	return lines
