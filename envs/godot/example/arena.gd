extends "res://addons/rinkside/arena.gd"
## All that Rinkside needs to know of Puck and Blocks, and its two scripted players.

## What a paddle's target height is measured from.
enum Anchor { CENTRE, CROSSING, PUCK }

const Paddle := preload("paddle.gd")
const Rink := preload("rink.gd")

const REACH := Paddle.RADIUS + Rink.PUCK_RADIUS
const KEEPER_AIM := 0.4  # of the reach; further out, a return may glance into its own blocks

var _keeper_offsets := PackedFloat32Array([0, 0])

@onready var rink: Rink = get_parent()


func _init() -> void:
	game_name = "puck-and-blocks"
	seats = 2
	bots = ["chaser", "keeper"]
	add_branch("anchor", Anchor.CENTRE, Anchor.PUCK)
	add_amount("offset", -REACH, REACH)
	add_amount("advance", 0, 200)


func reset() -> void:
	rink.serve(random)
	_keeper_offsets.fill(0)


## Mirrored, so that one policy plays either side.
func observe(seat: int) -> Dictionary:
	var mirror := Vector2(Rink.forward(seat), 1)
	var velocity := rink.heading * rink.speed
	var receiver := int(velocity.x > 0)
	var meeting := rink.paddles[receiver].position
	return {
		puck = rink.puck.position * mirror,
		velocity = velocity * mirror,
		own = rink.paddles[seat].position * mirror,
		rival_y = rink.paddles[1 - seat].position.y,
		# How far the paddle that the puck is heading for must go, and how long it has.
		gap = _crossing(receiver) - meeting.y,
		seconds = (meeting.x - rink.puck.position.x) / velocity.x,
		own_blocks = rink.standing[seat],
		rival_blocks = rink.standing[1 - seat],
	}


func act(seat: int, action: Dictionary) -> void:
	var paddle := rink.paddles[seat]
	var y := 0.0
	if action.anchor != Anchor.CENTRE:
		y = _crossing(seat) if action.anchor == Anchor.CROSSING else rink.puck.position.y
	paddle.target = Vector2(paddle.home.x + action.advance * Rink.forward(seat), y + action.offset)


func reward(seat: int) -> Dictionary:
	return {win = results[seat], broken = rink.broken(1 - seat), lost = rink.broken(seat)}


## The chaser follows the puck. The keeper foresees its bounces, returns it at a random angle, and
## covers the centre while it is away.
func play_bot(seat: int, bot: String) -> void:
	if bot == "chaser":
		_aim(seat, Anchor.PUCK, 0)
	elif rink.heading.x * Rink.forward(seat) < 0:
		_aim(seat, Anchor.CROSSING, _keeper_offsets[seat])
	else:
		_keeper_offsets[seat] = random.randf_range(-KEEPER_AIM, KEEPER_AIM) * REACH
		_aim(seat, Anchor.CENTRE, 0)


## Through `obey`, so that `rinkside record` can save a scripted player's matches.
func _aim(seat: int, anchor: Anchor, offset: float) -> void:
	obey(seat, {anchor = anchor, offset = offset, advance = 0.0})


func _crossing(seat: int) -> float:
	return rink.crossing(rink.paddles[seat].position.x + REACH * Rink.forward(seat))


func _on_rink_ended(winner: int) -> void:
	if winner == Rink.DRAW:
		finish()
	else:
		win(winner)
