@tool
extends RefCounted
## Casts a 2D or 3D sensor's rays.

const Sensor := preload("sensor.gd")


## The angles of so many rays around 0, in radians. A full circle has no ray twice.
static func angles(count: int, degrees: float) -> PackedFloat64Array:
	var found := PackedFloat64Array()
	for ray in count:
		if degrees >= 360:
			found.append(ray * TAU / count)
		else:
			found.append(deg_to_rad(degrees) * (ray - (count - 1) / 2.0) / maxi(count - 1, 1))
	return found


## [param ends] are in the world's coordinates, and [param query] is an empty ray query.
static func cast(sensor: Node, called: String, ends: Variant, query: RefCounted) -> Dictionary:
	var space: Object = sensor.space()
	var groups: PackedStringArray = sensor.groups
	var origin: Variant = sensor.global_position
	query.from = origin
	query.collision_mask = sensor.collision_mask
	query.collide_with_areas = sensor.collide_with_areas
	query.exclude = Sensor.carriers(sensor)
	var seen := blank(sensor, called, ends.size())
	var distances: PackedFloat32Array = seen[called]
	for ray: int in ends.size():
		query.to = ends[ray]
		var hit: Dictionary = space.intersect_ray(query)
		if hit:
			distances[ray] = origin.distance_to(hit.position)
			for group in groups:
				if hit.collider is Node and hit.collider.is_in_group(group):
					seen[called + "_" + group][ray] = 1
	return seen


## What it sees when no ray hits.
static func blank(sensor: Node, called: String, rays: int) -> Dictionary:
	var zeros := PackedFloat32Array()
	zeros.resize(rays)
	var seen := {called: zeros.duplicate()}
	seen[called].fill(sensor.length)
	for group: String in sensor.groups:
		seen[called + "_" + group] = zeros.duplicate()
	return seen
