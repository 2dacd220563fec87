extends "res://addons/rinkside/arena.gd"
## A trap ends each match, and leaves a deferred call, a queued free and a ray's hit behind.

var body := CharacterBody2D.new()
var ray := RayCast2D.new()
var debris := Node.new()
var disarmed := false
var entries := 0


func _init() -> void:
	add_amount("speed", 100, 900)
	decision_ticks = int(OS.get_environment("TICKS"))


func _ready() -> void:
	var trap := Area2D.new()
	trap.body_entered.connect(_on_trapped)
	_add(trap, Vector2(100, 0))
	_add(StaticBody2D.new(), Vector2(205, 0))
	var doorway := Area2D.new()  # which the wall enters only once
	doorway.body_entered.connect(func(_wall: Node) -> void: entries += 1)
	_add(doorway, Vector2(208, 0))
	_add(body, Vector2.ZERO)
	ray.target_position = Vector2(500, 0)
	body.add_child(ray)
	add_child(debris)


func _physics_process(_delta: float) -> void:
	body.move_and_slide()


func reset() -> void:
	disarmed = false
	body.position = Vector2.ZERO
	body.velocity = Vector2.ZERO
	for piece in debris.get_children():
		piece.queue_free()


func observe(_seat: int) -> Dictionary:
	var wall := ray.get_collision_point().x - body.global_position.x if ray.is_colliding() else 0.0
	return {disarmed = disarmed, debris = debris.get_child_count(), wall = wall}


func act(_seat: int, action: Dictionary) -> void:
	body.velocity.x = action.speed


func reward(_seat: int) -> Dictionary:
	return {entries = entries}


func _on_trapped(_body: Node) -> void:
	set_deferred("disarmed", true)
	debris.add_child.call_deferred(Node.new())
	body.position.y = 300  # from where the ray misses the wall
	ray.force_raycast_update()
	finish()


func _add(object: CollisionObject2D, at: Vector2) -> void:
	var box := CollisionShape2D.new()
	box.shape = RectangleShape2D.new()
	box.shape.size = Vector2(10, 40)
	object.add_child(box)
	object.position = at
	add_child(object)
