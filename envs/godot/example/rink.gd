extends Node2D
## Puck and Blocks. The first goal wins; when time is up, the side with more blocks standing does.
##
## The origin is the centre spot. Side 0 defends the left. These rules know nothing of Rinkside.

## The winner is a side, or DRAW.
signal ended(winner: int)

const Paddle := preload("paddle.gd")
const BLOCK := preload("block.tscn")

const DRAW := -1
const MATCH_SECONDS := 45.0
const HALF_SIZE := Vector2(480, 270)  # pixels
const BLOCKS := 6  # of each side
const BLOCKS_X := 440.0
const PUCK_RADIUS := 12.0
const FIRST_SPEED := 600.0  # pixels a second
const SPEED_UP := 20.0  # pixels a second, each second
const STEEPEST := deg_to_rad(60)  # so that the puck always gets somewhere

var seconds := 0.0
var heading := Vector2.RIGHT
var speed := FIRST_SPEED
## By side, from the top: 1 for a block that stands, 0 for a broken one.
var standing: Array[PackedFloat32Array] = [PackedFloat32Array(), PackedFloat32Array()]

var _blocks: Array[StaticBody2D] = []

@onready var puck: PhysicsBody2D = $Puck
@onready var paddles: Array[Paddle] = [$Left, $Right]


func _ready() -> void:
	for side in 2:
		standing[side].resize(BLOCKS)
		for row in BLOCKS:
			var block: StaticBody2D = BLOCK.instantiate()
			var y := remap(row + 0.5, 0, BLOCKS, -HALF_SIZE.y, HALF_SIZE.y)
			block.position = Vector2(-forward(side) * BLOCKS_X, y)
			block.modulate = paddles[side].modulate
			_blocks.append(block)
			add_child(block)
	set_physics_process(false)


func _physics_process(delta: float) -> void:
	seconds += delta
	speed = FIRST_SPEED + SPEED_UP * seconds
	for paddle in paddles:
		paddle.glide(delta)
	# Overlaps count too, because a paddle may have moved into the puck.
	var collision := puck.move_and_collide(heading * speed * delta, false, 0.08, true)
	if collision:
		_bounce(collision)
	if absf(puck.position.x) > HALF_SIZE.x:
		_end(0 if puck.position.x > 0 else 1)
	elif seconds >= MATCH_SECONDS:
		var lead := broken(1) - broken(0)
		_end(DRAW if lead == 0 else int(lead < 0))


## 1 if this side plays towards the right, and -1 if towards the left.
static func forward(side: int) -> int:
	return 1 - 2 * side


func serve(random: RandomNumberGenerator) -> void:
	seconds = 0
	speed = FIRST_SPEED
	puck.position = Vector2(0, random.randf_range(-100, 100))
	heading = Vector2.from_angle(random.randf_range(-0.5, 0.5) + PI * random.randi_range(0, 1))
	for paddle in paddles:
		paddle.go_home()
	for index in _blocks.size():
		_set_standing(index, true)
	set_physics_process(true)


## How many of this side's blocks are broken.
func broken(side: int) -> int:
	return standing[side].count(0)


## The height at which the puck will pass this x, if it meets nothing but the long walls.
func crossing(x: float) -> float:
	var reach := HALF_SIZE.y - PUCK_RADIUS
	var unfolded := puck.position.y + heading.y * absf((x - puck.position.x) / heading.x)
	return pingpong(unfolded + reach, 2 * reach) - reach


func _bounce(collision: KinematicCollision2D) -> void:
	var normal := collision.get_normal()
	if heading.dot(normal) < 0:
		var bounced := heading.bounce(normal)
		var slope := clampf(asin(bounced.y), -STEEPEST, STEEPEST)
		heading = Vector2(cos(slope) if bounced.x > 0 else -cos(slope), sin(slope))
	var index := _blocks.find(collision.get_collider() as StaticBody2D)
	if index >= 0:
		_set_standing(index, false)


func _set_standing(index: int, stands: bool) -> void:
	_blocks[index].visible = stands
	_blocks[index].collision_layer = int(stands)
	standing[int(index >= BLOCKS)][index % BLOCKS] = float(stands)


func _end(winner: int) -> void:
	set_physics_process(false)
	ended.emit(winner)
