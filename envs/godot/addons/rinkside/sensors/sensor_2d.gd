@tool
@abstract class_name RinksideSensor2D
extends Node2D
## A 2D node that adds to what a seat observes, under its own name in snake_case.

const Sensor := preload("sensor.gd")

## At -1 it is the [code]seat[/code] of the nearest ancestor that has one, or else 0.
@export_range(-1, 255) var seat := -1
## Whether it turns with its parent. Switch it off if the controls move along the screen's axes.
@export var rotates := true

var _drawn := PackedVector2Array()


## The ends of the lines that show it, in the editor and with Debug > Visible Collision Shapes.
@abstract func _lines() -> PackedVector2Array


func _ready() -> void:
	Sensor.register(self)
	set_process(Sensor.is_drawn(self))


func _process(_delta: float) -> void:
	var lines := global_transform.affine_inverse() * frame() * _lines()
	if lines != _drawn:
		_drawn = lines
		queue_redraw()


func _draw() -> void:
	if _drawn:
		draw_multiline(_drawn, Sensor.COLOUR)


## From its own coordinates, which ignore scale, to the world's.
func frame() -> Transform2D:
	return global_transform.orthonormalized() if rotates else Transform2D(0, global_position)


func space() -> PhysicsDirectSpaceState2D:
	return get_world_2d().direct_space_state
