@tool
class_name RinksideCamera3D
extends RinksideSensor3D
## A bot sees a small picture along its forward direction, -z. Training then needs a display, such as Xvfb.

const Camera := preload("camera.gd")

## In pixels of the picture.
@export var resolution := Vector2i(32, 32):
	set(value):
		resolution = value.maxi(2)
## The angle from the picture's top to its bottom.
@export_range(1, 179, 1, "degrees") var fov := 75.0
@export_flags_3d_render var cull_mask := 0xF_FFFF
@export var grayscale := false

var _viewport: Camera
var _camera: Camera3D


func _ready() -> void:
	super()
	if not (Engine.is_editor_hint() or _viewport):
		_viewport = Camera.new()
		_viewport.size = resolution
		_camera = Camera3D.new()
		_camera.fov = fov
		_camera.cull_mask = cull_mask
		_camera.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
		_viewport.add_child(_camera)
		add_child(_viewport, false, INTERNAL_MODE_BACK)
		if RenderingServer.render_loop_enabled:
			RenderingServer.frame_pre_draw.connect(_aim)


func declaration() -> Dictionary:
	return Camera.declaration(self)


func read(called: String) -> Dictionary:
	_aim()
	return {called: _viewport.read(self)}


func blank(called: String) -> Dictionary:
	return {called: Camera.blank(self)}


func _aim() -> void:
	if is_inside_tree():
		_camera.global_transform = frame()
		_camera.force_update_transform()


func _lines() -> PackedVector3Array:
	var half := Vector2(resolution.aspect(), 1) * tan(deg_to_rad(fov) / 2)
	var corners := [half, half * Vector2(1, -1), -half, half * Vector2(-1, 1)]
	var ends := corners.map(func(at: Vector2) -> Vector3: return Vector3(at.x, at.y, -1))
	var lines := PackedVector3Array()
	for at in 4:
		lines.append_array([Vector3.ZERO, ends[at], ends[at], ends[at - 1]])
	return lines
