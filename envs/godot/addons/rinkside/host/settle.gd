extends RefCounted
## Brings physics up to date with a scene that was reset, before its first observation.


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


## Physics ignores a rigid body's new position, and takes a character's as a motion for the next
## tick. Either would stay where the last match left it, and enter the goal again.
static func _place(server: Object, body: Node, is_character: bool) -> void:
	var rid: RID = body.get_rid()
	if is_character:
		server.body_set_mode(rid, server.BODY_MODE_STATIC)
	server.body_set_state(rid, server.BODY_STATE_TRANSFORM, body.global_transform)
	if is_character:
		server.body_set_mode(rid, server.BODY_MODE_KINEMATIC)
