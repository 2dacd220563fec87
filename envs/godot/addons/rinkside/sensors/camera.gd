@tool
extends SubViewport
## Draws the picture of a 2D or 3D camera sensor.

const NEEDS_DISPLAY := "Rinkside: a camera sensor needs a display"  # the launcher looks for this


func _init() -> void:
	render_target_update_mode = UPDATE_ALWAYS if RenderingServer.render_loop_enabled else UPDATE_DISABLED
	gui_disable_input = true


static func declaration(sensor: Node) -> Dictionary:
	var layers := ["brightness"] if sensor.grayscale else ["red", "green", "blue"]
	return {size = sensor.resolution, layers = PackedStringArray(layers)}


static func blank(sensor: Node) -> Image:
	var format := Image.FORMAT_L8 if sensor.grayscale else Image.FORMAT_RGB8
	return Image.create_empty(sensor.resolution.x, sensor.resolution.y, false, format)


## The real game reads its last frame. A trainer draws no frames, and so draws this picture now.
func read(sensor: Node) -> Image:
	if DisplayServer.get_name() == "headless":
		push_error("%s, but %s runs without one" % [NEEDS_DISPLAY, sensor.get_path()])
		return blank(sensor)
	if not RenderingServer.render_loop_enabled:
		render_target_update_mode = UPDATE_ONCE
		RenderingServer.force_draw(false)
	var picture := get_texture().get_image()
	picture.convert(blank(sensor).get_format())
	return picture
