@tool
class_name RinksideRays2D
extends RinksideSensor2D
## A fan of rays around its x axis. A bot sees how far each one gets.

const Rays := preload("rays.gd")

@export_range(1, 128) var count := 12
## The angle from the first ray to the last.
@export_range(0, 360, 1, "degrees") var spread := 360.0
@export_range(1, 2000, 1, "or_greater", "suffix:px") var length := 200.0
@export_flags_2d_physics var collision_mask := 1
@export var collide_with_areas := false
## For each of these groups, the bot also sees which rays have hit one of its nodes.
@export var groups: PackedStringArray = []


func read(called: String) -> Dictionary:
	return Rays.cast(self, called, frame() * _ends(), PhysicsRayQueryParameters2D.new())


func blank(called: String) -> Dictionary:
	return Rays.blank(self, called, _ends().size())


func _ends() -> PackedVector2Array:
	var ends := PackedVector2Array()
	for angle in Rays.angles(count, spread):
		ends.append(length * Vector2.from_angle(angle))
	return ends


func _lines() -> PackedVector2Array:
	var lines := PackedVector2Array()
	for end in _ends():
		lines.append_array([Vector2.ZERO, end])
	return lines
