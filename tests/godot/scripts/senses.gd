extends "res://addons/rinkside/arena.gd"
## An arena with every kind of observation, all drawn at random. Choice 1 of `fire` pays.
##
## With the variable JOB, {policy, decisions, fault}, a bot plays it. It then prints the bot's
## decisions, each as [the match's number, observations by name, mask, action].

const Bot := preload("res://addons/rinkside/bot.gd")

const STEPS := 20

var job: Dictionary = JSON.parse_string(OS.get_environment("JOB")) if OS.has_environment("JOB") else {}
var seen: Dictionary
var legal: Array
var decisions := []
var matches := 0
var steps := 0
var fired := 0


func _init() -> void:
	game_name = "senses"
	decision_ticks = 1
	add_branch("move", -1, 1)
	add_amount("aim")
	add_branch("fire", 0, 1)
	add_grid("camera", Vector2i(17, 3), ["red", "green", "blue"])
	add_grid("tiles", Vector2i(5, 2), ["height"])
	add_entities("shots", 4, {offset = Vector2(), speed = 0.0})


func _ready() -> void:
	if job.has("policy"):
		var bot := Bot.new()
		bot.policy = load(job.policy)
		bot.refused.connect(_report)
		add_child(bot)
		start(0)


func reset() -> void:
	steps = 0
	fired = 0
	matches += 1
	_draw_state()


func observe(_seat: int) -> Dictionary:
	return seen


func action_mask(_seat: int) -> Dictionary:
	return {move = legal}


func act(_seat: int, action: Dictionary) -> void:
	assert(legal[action.move + 1], "an illegal choice")
	fired += action.fire
	steps += 1
	if not hosted:
		_note(action)
	_draw_state()
	if steps == STEPS:
		if hosted:
			finish()
		else:
			start(matches)


func reward(_seat: int) -> Dictionary:
	return {fired = fired}


func _draw_state() -> void:
	var pixels := PackedByteArray()
	for _value in 17 * 3 * 3:
		pixels.append(random.randi_range(0, 9))
	var shots := []
	for _shot in 5 if job.get("fault") == "crowd" else random.randi_range(0, 4):
		shots.append({speed = _number(), offset = Vector2(_number(), _number())})
	var tiles := [[0, 1, 2, 3, 4], [_number(), _number(), _number(), _number(), _number()]]
	seen = {
		place = Vector2(_number(), _number()),
		camera = Image.create_from_data(17, 3, false, Image.FORMAT_RGB8, pixels),
		shots = shots,
		tiles = tiles.slice(1) if job.get("fault") == "short" else tiles,
		health = _number(),
	}
	legal = [random.randf() < 0.5, random.randf() < 0.5, random.randf() < 0.5]
	legal[random.randi_range(0, 2)] = true
	if job.get("fault") == "stuck":
		legal.fill(false)


func _number() -> float:
	return random.randi_range(-40, 40) / 4.0


func _note(action: Dictionary) -> void:
	var plain := seen.duplicate()
	plain.place = [seen.place.x, seen.place.y]
	plain.camera = Array(seen.camera.get_data())
	plain.shots = []
	for shot: Dictionary in seen.shots:
		plain.shots.append([1, shot.offset.x, shot.offset.y, shot.speed])
	decisions.append([matches, plain, legal, action])
	if decisions.size() == int(job.decisions):
		_report(decisions)


func _report(what: Variant) -> void:
	print(JSON.stringify(what, "", false, true))
	get_tree().quit()
