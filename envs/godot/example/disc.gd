@tool
extends CollisionShape2D
## Shows its circle.


func _draw() -> void:
	draw_circle(Vector2.ZERO, shape.radius, Color.WHITE, true, -1, true)
