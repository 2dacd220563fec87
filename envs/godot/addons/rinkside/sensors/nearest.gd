@tool
extends RefCounted
## Lists the nearest nodes of a group for a 2D or 3D sensor.

const Arena := preload("../arena.gd")

const CIRCLE_LINES := 48
const NEARNESS_POWER := 3  # so that what is about to touch it stands out from the rest
const VELOCITIES: Array[StringName] = [&"velocity", &"linear_velocity"]

## By group, then by arena: the nodes that belong to it. All copies share one search each tick.
static var _members: Dictionary[StringName, Dictionary] = {}
static var _members_tick := -1

var _sensor: Node
var _zero: Variant
var _places := {}  # of the nodes that have no velocity of their own, at the last reading
var _read_at := 0


## [param zero] is a Vector2 or a Vector3, like the positions.
func _init(sensor: Node, zero: Variant) -> void:
	_sensor = sensor
	_zero = zero


func declaration() -> Dictionary:
	if not _sensor.group:
		push_error("Rinkside: %s names no group" % _sensor.get_path())
	var example := {offset = _zero, velocity = _zero, distance = 0.0, nearness = _zero}
	for property: String in _sensor.properties:
		example[property] = 0.0
	return {most = _sensor.most, example = example}


func read() -> Array:
	var arena := Arena.nearest_to(_sensor)
	if not arena.started.is_connected(_forget):
		arena.started.connect(_forget)
	var to_local: Variant = _sensor.frame().affine_inverse()
	var near := _by_distance(arena, _sensor.global_position)
	var entities := []
	var places := {}
	for pair: Array in near.slice(0, _sensor.most):
		var node: Node = pair[-1]
		var place: Variant = node.global_position
		var offset: Variant = to_local * place
		var velocity: Variant = to_local * (place + _velocity(node, places)) - offset
		var entity := {offset = offset, velocity = velocity, distance = pair[0]}
		entity.nearness = offset.normalized() * (1 - pair[0] / _sensor.radius) ** NEARNESS_POWER
		for property: String in _sensor.properties:
			entity[property] = _number(node, property)
		entities.append(entity)
	_places = places
	_read_at = Engine.get_physics_frames()
	return entities


func lines() -> PackedVector2Array:
	var ends := PackedVector2Array()
	for end in 2 * CIRCLE_LINES:
		ends.append(_sensor.radius * Vector2.from_angle((end + 1 >> 1) * TAU / CIRCLE_LINES))
	return ends


func _forget() -> void:
	_places.clear()


## As [distance, order in the scene, node].
func _by_distance(arena: Arena, origin: Variant) -> Array:
	var near := []
	var radius: float = _sensor.radius
	for node: Variant in _members_of(arena, _sensor.group):
		if not is_instance_valid(node) or node.is_queued_for_deletion() or not node.is_inside_tree():
			continue
		if typeof(node.get(&"global_position")) == typeof(_zero) and node.is_visible_in_tree():
			var distance: float = origin.distance_to(node.global_position)
			if distance <= radius and not node.is_ancestor_of(_sensor):
				near.append([distance, near.size(), node])
	near.sort()
	return near


func _velocity(node: Node, places: Dictionary) -> Variant:
	for property in VELOCITIES:
		if typeof(node.get(property)) == typeof(_zero):
			return node.get(property)
	var id := node.get_instance_id()
	places[id] = node.global_position
	var ticks := maxi(Engine.get_physics_frames() - _read_at, 1)
	return (places[id] - _places.get(id, places[id])) * Engine.physics_ticks_per_second / ticks


static func _number(node: Node, property: String) -> float:
	var value: Variant = node.get_indexed(property)
	if value is float or value is int or value is bool:
		return value
	push_error("Rinkside: '%s' of %s is not a number or a boolean" % [property, node.get_path()])
	return 0


static func _members_of(arena: Arena, group: StringName) -> Array:
	if _members_tick != Engine.get_physics_frames():
		_members_tick = Engine.get_physics_frames()
		_members.clear()
	if group not in _members:
		_members[group] = {}
		for node in arena.get_tree().get_nodes_in_group(group):
			_members[group].get_or_add(Arena.nearest_to(node), []).append(node)
	return _members[group].get(arena, [])
