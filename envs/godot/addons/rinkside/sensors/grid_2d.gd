@tool
class_name RinksideGrid2D
extends RinksideSensor2D
## A grid of cells around it. A bot sees which physics layers occupy each cell.

const Grid := preload("grid.gd")

## Its columns and rows.
@export var cells := Vector2i(9, 9):
	set(value):
		cells = value.maxi(1)
@export_range(1, 256, 1, "or_greater", "suffix:px") var cell_size := 32.0
## Each of these physics layers is one layer of the grid.
@export_flags_2d_physics var collision_mask := 1
@export var collide_with_areas := false

var _grid := Grid.new(self, PhysicsShapeQueryParameters2D.new())
var _shape := RectangleShape2D.new()


func declaration() -> Dictionary:
	return _grid.declaration()


func read(called: String) -> Dictionary:
	return {called: _grid.read()}


func blank(called: String) -> Dictionary:
	return {called: _grid.blank()}


func place(query: PhysicsShapeQueryParameters2D, area: Rect2) -> void:
	_shape.size = area.size
	query.shape = _shape
	query.transform = frame().translated_local(area.get_center())


func _lines() -> PackedVector2Array:
	return _grid.lines()
