@tool
extends Control
## Draws the mean return of a run's training matches against its steps.

const PADDING := 6.0
const HEIGHT := 100.0

var _points := PackedVector2Array()


func _init() -> void:
	custom_minimum_size.y = HEIGHT * EditorInterface.get_editor_scale()


func clear() -> void:
	_points.clear()
	queue_redraw()


func add(steps: float, mean_return: float) -> void:
	_points.append(Vector2(steps, mean_return))
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), get_theme_color(&"dark_color_2", &"Editor"))
	if _points.size() < 2:
		_write("The return is drawn here.", size.y / 2)
		return
	var span := Rect2(_points[0], Vector2.ZERO)
	for point in _points:
		span = span.expand(point)
	var line_height := get_theme_default_font().get_height(get_theme_default_font_size())
	var area := Rect2(Vector2.ZERO, size).grow(-PADDING).grow_individual(0, -line_height, 0, 0)
	var line := PackedVector2Array()
	for point in _points:
		var share := (point - span.position) / span.size.maxf(1e-9)
		line.append(area.position + area.size * Vector2(share.x, 1 - share.y))
	draw_polyline(line, get_theme_color(&"accent_color", &"Editor"), 2, true)
	var ends := [span.position.y, span.end.y].map(func(end: float) -> String: return String.num(end, 2))
	_write("Return, from %s to %s" % ends, line_height)


func _write(words: String, baseline: float) -> void:
	var at := Vector2(PADDING, baseline)
	var width := size.x - 2 * PADDING
	var colour := get_theme_color(&"font_color", &"Label")
	var font_size := get_theme_default_font_size()
	draw_string(get_theme_default_font(), at, words, HORIZONTAL_ALIGNMENT_LEFT, width, font_size, colour)
