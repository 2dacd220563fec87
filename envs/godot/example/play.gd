extends Node
## A person on the left, with the mouse or the arrow keys, against a bot on the right.

const Arena := preload("arena.gd")
const Bot := preload("res://addons/rinkside/bot.gd")

const TRAINED := "res://example/bot.tres"
const PAUSE_SECONDS := 1.5

var _wins := [0, 0]
var _bot := Bot.new()

@onready var _arena: Arena = $Rink/Arena
@onready var _score: Label = $Display/Score


func _ready() -> void:
	_bot.seat = 1
	_bot.scripted = "keeper"
	if ResourceLoader.exists(TRAINED):
		_bot.policy = load(TRAINED)
	_arena.add_child(_bot)
	_arena.finished.connect(_on_finished)
	_show_score()
	_arena.start()


func _physics_process(_delta: float) -> void:
	var keys := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	if keys:
		var paddle := _arena.rink.paddles[0]
		paddle.target = paddle.position + 10 * keys


func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_arena.rink.paddles[0].target = _arena.rink.make_input_local(event).position


func _on_finished() -> void:
	for seat in 2:
		_wins[seat] += int(_arena.results[seat] > 0)
	_show_score()
	await get_tree().create_timer(PAUSE_SECONDS).timeout
	_arena.start()


func _show_score() -> void:
	var rival := "trained bot" if _bot.policy else _bot.scripted
	_score.text = "you  %d : %d  %s" % [_wins[0], _wins[1], rival]
