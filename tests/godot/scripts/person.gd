extends Node
## Plays the example's main scene with made-up input, and prints where the paddle went.


func _ready() -> void:
	var play: Node = load("res://example/play.tscn").instantiate()
	add_child(play)
	var rink: Node2D = play.get_node("Rink")
	var paddle: Node2D = rink.paddles[0]
	var moves := {}

	Input.action_press("ui_up")
	await get_tree().create_timer(0.3).timeout
	Input.action_release("ui_up")
	moves["keys"] = [paddle.position.x, paddle.position.y]

	var motion := InputEventMouseMotion.new()
	motion.position = rink.get_global_transform_with_canvas() * Vector2(-280, 100)
	get_viewport().push_input(motion, true)
	await get_tree().create_timer(1.0).timeout
	moves["mouse"] = [paddle.position.x, paddle.position.y]

	print(JSON.stringify(moves))
	get_tree().quit()
