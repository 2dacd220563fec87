extends "res://addons/rinkside/arena.gd"
## A character and a rigid ball move right. The match is won once both have entered the goal.

var runner := CharacterBody2D.new()
var ball := RigidBody2D.new()
var entered := 0


func _init() -> void:
	add_amount("speed", 0, 600)
	max_seconds = 2
	spacing = float(OS.get_environment("SPACING"))


func _ready() -> void:
	var goal := Area2D.new()
	goal.body_entered.connect(_on_entered)
	_add(goal, Vector2(400, 400), Vector2(300, 0))
	_add(runner, Vector2(10, 10), Vector2.ZERO)
	_add(ball, Vector2(10, 10), Vector2.ZERO)
	ball.gravity_scale = 0


func _physics_process(_delta: float) -> void:
	runner.move_and_slide()


func reset() -> void:
	entered = 0
	runner.position = Vector2(0, -50)
	runner.velocity = Vector2.ZERO
	ball.position = Vector2(0, 50)
	ball.linear_velocity = Vector2(300, 0)


func observe(_seat: int) -> Dictionary:
	return {runner = runner.position.x, ball = ball.position.x}


func act(_seat: int, action: Dictionary) -> void:
	runner.velocity.x = action.speed


func reward(_seat: int) -> Dictionary:
	return {entered = entered}


func _add(body: CollisionObject2D, size: Vector2, at: Vector2) -> void:
	var box := CollisionShape2D.new()
	box.shape = RectangleShape2D.new()
	box.shape.size = size
	body.add_child(box)
	body.position = at
	add_child(body)


func _on_entered(_body: Node2D) -> void:
	entered += 1
	if entered == 2:
		win(0)
