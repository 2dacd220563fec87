@tool
extends RefCounted
## Finds which physics layers occupy each cell of a 2D or 3D sensor's grid.

const Sensor := preload("sensor.gd")

const MARGIN := 0.02  # of a cell, so that what only touches it from outside does not count

var _sensor: Node
var _query: RefCounted
var _space: Object
var _cells := PackedByteArray()
var _layers: PackedInt32Array


## [param query] is a shape query. The sensor's `place(query, area)` gives it the shape of an area.
func _init(sensor: Node, query: RefCounted) -> void:
	_sensor = sensor
	_query = query


func declaration() -> Dictionary:
	if not _sensor.collision_mask:
		push_error("Rinkside: %s has no layer in its collision mask" % _sensor.get_path())
	var names := _bits().map(func(bit: int) -> String: return "layer_%d" % (bit + 1))
	return {size = _sensor.cells, layers = PackedStringArray(names)}


func blank() -> PackedByteArray:
	var cells := PackedByteArray()
	cells.resize(_sensor.cells.x * _sensor.cells.y * _bits().size())
	return cells


func read() -> PackedByteArray:
	_cells = blank()
	_layers = _bits()
	_space = _sensor.space()
	_query.collide_with_areas = _sensor.collide_with_areas
	_query.exclude = Sensor.carriers(_sensor)
	for layer in _layers.size():
		_query.collision_mask = 1 << _layers[layer]
		_search(Rect2i(Vector2i.ZERO, _sensor.cells), layer)
	return _cells


func lines() -> PackedVector2Array:
	var half: Vector2 = _sensor.cells * _sensor.cell_size / 2
	var ends := PackedVector2Array()
	for column: int in _sensor.cells.x + 1:
		var x: float = column * _sensor.cell_size - half.x
		ends.append_array([Vector2(x, -half.y), Vector2(x, half.y)])
	for row: int in _sensor.cells.y + 1:
		var y: float = row * _sensor.cell_size - half.y
		ends.append_array([Vector2(-half.x, y), Vector2(half.x, y)])
	return ends


## Halves a block of cells for as long as something is in it, so that empty ones cost one query.
func _search(block: Rect2i, layer: int) -> void:
	var size: float = _sensor.cell_size
	var corner := Vector2(block.position) - Vector2(_sensor.cells) / 2
	_sensor.place(_query, Rect2(corner * size, block.size * size).grow(-MARGIN * size))
	if not _space.intersect_shape(_query, 1):
		return
	if block.size == Vector2i.ONE:
		_cells[(block.position.y * _sensor.cells.x + block.position.x) * _layers.size() + layer] = 1
		return
	var axis := block.size.max_axis_index()
	var first := block
	first.size[axis] >>= 1
	block.position[axis] += first.size[axis]
	block.size[axis] -= first.size[axis]
	_search(first, layer)
	_search(block, layer)


func _bits() -> Array:
	return range(32).filter(func(bit: int) -> bool: return _sensor.collision_mask >> bit & 1)
