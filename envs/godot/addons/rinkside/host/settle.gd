extends RefCounted
## Carries a scene's physics from one match to the next, while the scene is disabled in between.


## Lets its areas and static bodies stay in physics while it is disabled, and returns those.
##
## On its return an area would report the floor that it stands on as having just entered, at once or
## when it next moves. A reset in the real game never does that.
static func keep_scenery(root: Node) -> Array:
	var kept := []
	for node in root.find_children("*", "CollisionObject2D", true, false):
		if node is Area2D or node is StaticBody2D:
			_keep(PhysicsServer2D, node, node is Area2D, kept)
	for node in root.find_children("*", "CollisionObject3D", true, false):
		if node is Area3D or node is StaticBody3D:
			_keep(PhysicsServer3D, node, node is Area3D, kept)
	return kept


## Once the scene is enabled again, since the game may disable them itself.
static func release_scenery(kept: Array) -> void:
	for node: Variant in kept:
		if is_instance_valid(node):
			node.disable_mode = node.DISABLE_MODE_REMOVE
	kept.clear()


## After a reset, and before the first observation.
static func settle(root: Node) -> void:
	var casts: Array[Node] = []
	for node in root.find_children("*", "Node2D", true, false):
		if node is RigidBody2D or node is CharacterBody2D:
			_place(PhysicsServer2D, node, node is CharacterBody2D)
		elif node is RayCast2D or node is ShapeCast2D:
			casts.append(node)
	for node in root.find_children("*", "Node3D", true, false):
		if node is RigidBody3D or node is CharacterBody3D:
			_place(PhysicsServer3D, node, node is CharacterBody3D)
		elif node is RayCast3D or node is ShapeCast3D:
			casts.append(node)
	for cast in casts:  # each still holds its last hit
		if not cast.enabled:
			continue
		if cast is RayCast2D or cast is RayCast3D:
			cast.force_raycast_update()
		elif cast.shape:
			cast.force_shapecast_update()


static func _keep(server: Object, node: Node, is_area: bool, kept: Array) -> void:
	var rid: RID = node.get_rid()
	var space: RID = server.area_get_space(rid) if is_area else server.body_get_space(rid)
	if space.is_valid() and node.disable_mode == node.DISABLE_MODE_REMOVE:
		node.disable_mode = node.DISABLE_MODE_KEEP_ACTIVE
		kept.append(node)


## Physics ignores a rigid body's new position, and takes a character's as a motion for the next
## tick. Either would stay where the last match left it, and enter the goal again.
static func _place(server: Object, body: Node, is_character: bool) -> void:
	var rid: RID = body.get_rid()
	if is_character:
		server.body_set_mode(rid, server.BODY_MODE_STATIC)
	server.body_set_state(rid, server.BODY_STATE_TRANSFORM, body.global_transform)
	if is_character:
		server.body_set_mode(rid, server.BODY_MODE_KINEMATIC)
