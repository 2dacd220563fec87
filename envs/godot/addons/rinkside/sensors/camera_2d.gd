@tool
class_name RinksideCamera2D
extends RinksideSensor2D
## A bot sees a small picture of the world around it. Training then needs a display, such as Xvfb.

const Camera := preload("camera.gd")

## In pixels of the picture.
@export var resolution := Vector2i(32, 32):
	set(value):
		resolution = value.maxi(2)
## How much of the world the picture spans from left to right.
@export_range(1, 4000, 1, "or_greater", "suffix:px") var width := 400.0
@export_flags_2d_render var cull_mask := 0xF_FFFF
@export var grayscale := false

var _viewport: Camera


func _ready() -> void:
	super()
	if not (Engine.is_editor_hint() or _viewport):
		_viewport = Camera.new()
		_viewport.size = resolution
		_viewport.disable_3d = true
		_viewport.world_2d = get_world_2d()
		_viewport.canvas_cull_mask = cull_mask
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
		var zoom := Vector2.ONE * resolution.x / width
		var to_picture := Transform2D(0, zoom, 0, resolution / 2.0)
		_viewport.canvas_transform = to_picture * frame().affine_inverse()


func _lines() -> PackedVector2Array:
	var half := Vector2(resolution) * width / resolution.x / 2
	var other := half * Vector2(1, -1)
	return [half, other, other, -half, -half, -other, -other, half]
