extends StaticBody2D
## A paddle glides towards its target, within its own half.

const SPEED := 240.0  # pixels a second
const RADIUS := 32.0

## Where its centre may be.
@export var zone: Rect2

var target: Vector2:
	set(value):
		target = value.clamp(zone.position, zone.end)

@onready var home := position


func go_home() -> void:
	position = home
	target = home


func glide(delta: float) -> void:
	if position != target:
		position = position.move_toward(target, SPEED * delta)
