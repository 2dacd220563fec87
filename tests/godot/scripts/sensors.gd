extends Node2D
## A body with a sensor of each kind, a wall 100 ahead of it, and a foe 60 to its right.
##
## The action turns it a quarter to the right, or frees it. The variable SPACE is 2D or 3D.

const ADDON := "res://addons/rinkside/"

var space := OS.get_environment("SPACE")
var body := _object("CharacterBody", Vector2.ZERO, Vector2(10, 10))


class Arena:
	extends "res://addons/rinkside/arena.gd"

	func _init() -> void:
		add_branch("deed", 0, 2)

	func act(_seat: int, action: Dictionary) -> void:
		if action.deed == 1 and owner.space == "2D":
			owner.body.rotation = PI / 2
		elif action.deed == 1:
			owner.body.rotation.y = -PI / 2
		elif action.deed == 2 and is_instance_valid(owner.body):
			owner.body.queue_free()

	func reward(_seat: int) -> Dictionary:
		return {nothing = 0}


func _init() -> void:
	var arena := Arena.new()
	add_child(arena)
	arena.owner = self
	_object("StaticBody", Vector2(105, 0), Vector2(10, 50))
	var foe := _object("CharacterBody", Vector2(0, 60), Vector2(10, 10))
	foe.collision_layer = 2
	foe.velocity = _vector(Vector2(3, 0))
	for each: Node in [foe, body, _object("Area", Vector2(-900, 0), Vector2.ONE)]:
		each.add_to_group("foes")
	_sensor("Rays", {count = 4, length = 150, collision_mask = 3, groups = ["foes"]})
	_sensor("Grid", {cells = Vector2i(5, 5), cell_size = 50, collision_mask = 3})
	_sensor("Nearest", {group = "foes", most = 2, radius = 500, properties = ["collision_layer"]})
	if OS.has_environment("CAMERA"):
		_sensor("Camera", {resolution = Vector2i(16, 16)})


## Ahead is +x in 2D and -z in 3D.
func _vector(ahead_and_right: Vector2) -> Variant:
	if space == "2D":
		return ahead_and_right
	return Vector3(ahead_and_right.y, 0, -ahead_and_right.x)


func _object(type: String, at: Vector2, size: Vector2) -> Node:
	var object: Node = ClassDB.instantiate(type + space)
	var box: Node = ClassDB.instantiate("CollisionShape" + space)
	box.shape = ClassDB.instantiate("RectangleShape2D" if space == "2D" else "BoxShape3D")
	box.shape.size = _vector(size) if space == "2D" else Vector3(size.y, 50, size.x)
	object.position = _vector(at)
	object.add_child(box)
	if type == "StaticBody":
		object.add_child(_red(box.shape.size))
	add_child(object)
	return object


func _red(size: Variant) -> Node:
	if space == "2D":
		var patch := ColorRect.new()
		patch.color = Color.RED
		patch.position = -2 * size
		patch.size = 4 * size
		return patch
	var block := MeshInstance3D.new()
	block.mesh = BoxMesh.new()
	block.mesh.size = size
	block.material_override = StandardMaterial3D.new()
	block.material_override.albedo_color = Color.RED
	block.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	return block


func _sensor(kind: String, properties: Dictionary) -> void:
	var sensor: Node = load(ADDON + "sensors/%s_%s.gd" % [kind.to_lower(), space.to_lower()]).new()
	sensor.name = kind
	for property: String in properties:
		sensor.set(property, properties[property])
	body.add_child(sensor)
