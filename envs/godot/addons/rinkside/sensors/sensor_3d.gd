@tool
@abstract class_name RinksideSensor3D
extends Node3D
## A 3D node that adds to what a seat observes, under its own name in snake_case.

const Sensor := preload("sensor.gd")

## At -1 it is the [code]seat[/code] of the nearest ancestor that has one, or else 0.
@export_range(-1, 255) var seat := -1
## Whether it turns with its parent. Switch it off if the controls move along the world's axes.
@export var rotates := true

var _drawn := PackedVector3Array()
var _mesh: MeshInstance3D


## The ends of the lines that show it, in the editor and with Debug > Visible Collision Shapes.
@abstract func _lines() -> PackedVector3Array


func _ready() -> void:
	Sensor.register(self)
	set_process(Sensor.is_drawn(self))


func _process(_delta: float) -> void:
	if not _mesh:
		_add_mesh()
	_mesh.global_transform = frame()
	var lines := _lines()
	if lines != _drawn:
		_drawn = lines
		_mesh.mesh.clear_surfaces()
		_mesh.mesh.surface_begin(Mesh.PRIMITIVE_LINES)
		for end in lines:
			_mesh.mesh.surface_add_vertex(end)
		_mesh.mesh.surface_end()


## From its own coordinates, which ignore scale, to the world's.
func frame() -> Transform3D:
	return global_transform.orthonormalized() if rotates else Transform3D(Basis(), global_position)


func space() -> PhysicsDirectSpaceState3D:
	return get_world_3d().direct_space_state


## The same lines on the ground, with up on the screen as forward.
static func _flat(lines: PackedVector2Array) -> PackedVector3Array:
	return Array(lines).map(func(end: Vector2) -> Vector3: return Vector3(end.x, 0, end.y))


func _add_mesh() -> void:
	_mesh = MeshInstance3D.new()
	_mesh.mesh = ImmediateMesh.new()
	_mesh.material_override = StandardMaterial3D.new()
	_mesh.material_override.albedo_color = Sensor.COLOUR
	_mesh.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(_mesh, false, INTERNAL_MODE_BACK)
