@tool
class_name RinksideGrid3D
extends RinksideSensor3D
## A grid of cells around it, from above. A bot sees which physics layers occupy each cell.

const Grid := preload("grid.gd")

## Its columns and rows.
@export var cells := Vector2i(9, 9):
	set(value):
		cells = value.maxi(1)
@export_range(0.01, 16, 0.01, "or_greater", "suffix:m") var cell_size := 1.0
## Of a cell, which is centred on the sensor. Keep it clear of the floor, or leave that layer out.
@export_range(0.01, 16, 0.01, "or_greater", "suffix:m") var height := 1.0
## Each of these physics layers is one layer of the grid.
@export_flags_3d_physics var collision_mask := 1
@export var collide_with_areas := false

var _grid := Grid.new(self, PhysicsShapeQueryParameters3D.new())
var _shape := BoxShape3D.new()


func declaration() -> Dictionary:
	return _grid.declaration()


func read(called: String) -> Dictionary:
	return {called: _grid.read()}


func blank(called: String) -> Dictionary:
	return {called: _grid.blank()}


func place(query: PhysicsShapeQueryParameters3D, area: Rect2) -> void:
	_shape.size = Vector3(area.size.x, height, area.size.y)
	query.shape = _shape
	query.transform = frame().translated_local(Vector3(area.get_center().x, 0, area.get_center().y))


func _lines() -> PackedVector3Array:
	return _flat(_grid.lines())
