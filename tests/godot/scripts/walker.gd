extends "res://addons/rinkside/arena.gd"
## A walker that knows only the keyboard. It has no reset, and it counts when it leaves the screen.

var walker := Node2D.new()
var hops := 0
var events := 0
var exits := 0


func _init() -> void:
	game_name = "walker"
	max_seconds = 3
	add_input(["ui_left", "ui_right"])
	add_input(["ui_accept"])


func _ready() -> void:
	var notifier := VisibleOnScreenNotifier2D.new()
	notifier.screen_exited.connect(func() -> void: exits += 1)
	walker.position = get_viewport().get_visible_rect().get_center()
	walker.add_child(notifier)
	add_child(walker)


func _process(delta: float) -> void:
	walker.position.x += 600 * delta * Input.get_axis("ui_left", "ui_right")


func _physics_process(_delta: float) -> void:
	hops += int(Input.is_action_just_pressed("ui_accept"))


func _unhandled_input(event: InputEvent) -> void:
	events += int(event.is_action_pressed("ui_accept"))


func observe(_seat: int) -> Dictionary:
	var is_main := get_tree().current_scene == self
	return {x = walker.position.x, hops = hops, events = events, exits = exits, is_main = is_main}


func reward(_seat: int) -> Dictionary:
	return {hops = hops}
