extends Node
## Puts the arena's scene into the tree: alone as the main scene, or as copies that cannot touch.

const Arena := preload("../arena.gd")
const DecisionLog := preload("decision_log.gd")
const Reseeder := preload("reseeder.gd")

const COLUMNS := 16  # of copies that share a world

var scene: PackedScene
var is_alone: bool
## Whether the launcher is comparing copies with a scene that is alone.
var is_comparing: bool
var time_scale := 0.0  # once the game has started

var _parents: Array[Node] = []  # of each copy


func _init(its_scene: PackedScene, matches: int, comparing: bool) -> void:
	scene = its_scene
	is_alone = matches == 1
	is_comparing = comparing


func _ready() -> void:
	if is_comparing:
		add_child(Reseeder.new(Reseeder.Phase.AFTER_ALL))


## A new instance of the scene, outside the tree. Returns its root and its arena.
func instantiate() -> Array[Node]:
	var root := scene.instantiate()
	var nodes: Array[Node] = [root]
	nodes.append_array(root.find_children("*", "", true, false))
	var arenas := nodes.filter(func(node: Node) -> bool: return node is Arena)
	if arenas.size() != 1:
		var message := "Rinkside: %s must hold one RinksideArena, but holds %d. %s"
		var hint := "The project setting rinkside/arena_scene names the scene of a match."
		push_error(message % [scene.resource_path, arenas.size(), hint])
	arenas[0].hosted = true
	arenas[0].person_seats = [0] if DecisionLog.has_person else []
	return [root, arenas[0]]


## Add an instance as the copy with this index.
func place(index: int, root: Node, arena: Arena) -> void:
	var spacing := 0.0 if is_alone or is_comparing else arena.spacing
	if index == _parents.size():
		_parents.append(_parents[0] if spacing and index else _new_parent())
	if spacing:
		_move(root, spacing * Vector2(index % COLUMNS, floori(float(index) / COLUMNS)))
	if is_alone:
		get_tree().unload_current_scene()
		root.tree_entered.connect(get_tree().set_current_scene.bind(root), CONNECT_ONE_SHOT)
	_parents[index].add_child(root)
	if arena.seating_problem():
		push_error("Rinkside: " + arena.seating_problem())


## Wait until the last match's deferred calls have run, and any change of scene is over.
func drain(step_ticks: int) -> void:
	var tree := get_tree()
	if step_ticks > 1 or is_alone:
		await tree.physics_frame
	else:  # the step has no second tick
		await tree.create_timer(0, true, true).timeout
	if is_alone:
		if not tree.current_scene:  # the game's own next scene comes at the end of a frame
			await tree.process_frame
			await tree.physics_frame
		tree.paused = false


## Undo any slow motion at the end of the last match. The first match's own scale is the game's.
func restore_time_scale() -> void:
	if is_alone and time_scale:
		Engine.time_scale = time_scale


func _new_parent() -> Node:
	var window := get_tree().root
	if is_comparing:
		window.add_child(Reseeder.new(Reseeder.Phase.BEFORE_COPY))
	if is_alone:
		return window
	var is_shown := _parents.is_empty() and RenderingServer.render_loop_enabled
	var holder := SubViewportContainer.new() if is_shown else Node.new()
	var world := SubViewport.new()
	world.own_world_3d = true
	world.size = window.get_visible_rect().size
	world.render_target_update_mode = SubViewport.UPDATE_DISABLED
	holder.add_child(world)
	window.add_child(holder)
	return world


static func _move(root: Node, offset: Vector2) -> void:
	if root is Node2D:
		root.position += offset
	elif root is Node3D:
		root.position += Vector3(offset.x, 0, offset.y)
	else:
		push_error("Rinkside: an arena with a spacing needs a Node2D or Node3D as its scene's root")
