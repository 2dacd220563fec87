extends Node
## Holds the copies of the arena's scene, and keeps them from touching one another.

const Arena := preload("../arena.gd")

const COLUMNS := 16  # of copies that share a world

var _scene: PackedScene
var _world: SubViewport
var _copies := 0


func _init(scene: PackedScene) -> void:
	_scene = scene


## Add a copy. Returns its root and its arena.
func add_copy() -> Array[Node]:
	var root := _scene.instantiate()
	var arena := _arena_in(root)
	arena.hosted = true
	if not (arena.spacing and _world):
		_add_world()
	if arena.spacing:
		_move(root, arena.spacing * Vector2(_copies % COLUMNS, floori(float(_copies) / COLUMNS)))
	_copies += 1
	_world.add_child(root)
	if arena.seating_problem():
		push_error("Rinkside: " + arena.seating_problem())
	return [root, arena]


## Put a copy's bodies, at once, where their nodes are.
##
## Physics ignores a rigid body's new position, and takes a character's as a motion for the next
## tick. Either would stay where the last match left it, and enter the goal again.
static func settle_bodies(root: Node) -> void:
	for body: RigidBody2D in root.find_children("*", "RigidBody2D", true, false):
		_place(PhysicsServer2D, body)
	for body: RigidBody3D in root.find_children("*", "RigidBody3D", true, false):
		_place(PhysicsServer3D, body)
	for body: CharacterBody2D in root.find_children("*", "CharacterBody2D", true, false):
		_place_character(PhysicsServer2D, body)
	for body: CharacterBody3D in root.find_children("*", "CharacterBody3D", true, false):
		_place_character(PhysicsServer3D, body)


static func _place(server: Object, body: Node) -> void:
	server.body_set_state(body.get_rid(), server.BODY_STATE_TRANSFORM, body.global_transform)


static func _place_character(server: Object, body: Node) -> void:
	server.body_set_mode(body.get_rid(), server.BODY_MODE_STATIC)
	_place(server, body)
	server.body_set_mode(body.get_rid(), server.BODY_MODE_KINEMATIC)


func _arena_in(root: Node) -> Arena:
	var nodes: Array[Node] = [root]
	nodes.append_array(root.find_children("*", "", true, false))
	var arenas := nodes.filter(func(node: Node) -> bool: return node is Arena)
	if arenas.size() != 1:
		var message := "Rinkside: %s must hold one RinksideArena, but holds %d. %s"
		var hint := "The project setting rinkside/arena_scene names the scene of a match."
		push_error(message % [_scene.resource_path, arenas.size(), hint])
	return arenas[0]


func _add_world() -> void:
	var holder := Node.new() if _world else SubViewportContainer.new()  # a window shows the first
	_world = SubViewport.new()
	_world.own_world_3d = true
	_world.size.x = ProjectSettings.get_setting("display/window/size/viewport_width")
	_world.size.y = ProjectSettings.get_setting("display/window/size/viewport_height")
	holder.add_child(_world)
	add_child(holder)


static func _move(root: Node, offset: Vector2) -> void:
	if root is Node2D:
		root.position += offset
	elif root is Node3D:
		root.position += Vector3(offset.x, 0, offset.y)
	else:
		push_error("Rinkside: an arena with a spacing needs a Node2D or Node3D as its scene's root")
