@tool
extends RefCounted
## What 2D and 3D sensors have in common.
##
## A sensor has `read(name)` and `blank(name)`, which give its observations as the arena's `observe`
## would. One that gives a grid or a list also has `declaration()`.

const Arena := preload("../arena.gd")

const COLOUR := Color(1.0, 0.75, 0.2, 0.8)


## List it among its arena's sensors until it leaves the tree.
static func register(sensor: Node) -> void:
	var arena := Arena.nearest_to(sensor)
	if Engine.is_editor_hint() or not arena:
		return
	var seat := _seat_of(sensor)
	if seat >= arena.seats:
		var message := "Rinkside: %s is for seat %d, but the arena's last seat is %d"
		push_error(message % [sensor.get_path(), seat, arena.seats - 1])
	var own: Dictionary = arena.rinkside_sensors.get_or_add(seat, {})
	var called := sensor.name.to_snake_case().validate_node_name()
	own.get_or_add(called, []).append(sensor)
	sensor.tree_exiting.connect(_unregister.bind(sensor, own, called), CONNECT_ONE_SHOT)


## The bodies and areas that carry it, which it should not find.
static func carriers(sensor: Node) -> Array[RID]:
	var found: Array[RID] = []
	while sensor:
		if sensor is CollisionObject2D or sensor is CollisionObject3D:
			found.append(sensor.get_rid())
		sensor = sensor.get_parent()
	return found


static func is_drawn(sensor: Node) -> bool:
	return Engine.is_editor_hint() or sensor.get_tree().debug_collisions_hint


static func _seat_of(node: Node) -> int:
	while node:
		if node.get(&"seat") is int and node.seat >= 0:
			return node.seat
		node = node.get_parent()
	return 0


static func _unregister(sensor: Node, own: Dictionary, called: String) -> void:
	own[called].erase(sensor)
	if own[called].is_empty():
		own.erase(called)
	sensor.request_ready()
