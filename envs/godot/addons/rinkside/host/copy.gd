extends RefCounted
## One slot's instance of the arena's scene, which is reset or replaced for each match.

signal finished
## The game is reloading or changing its scene, whose nodes are still in the tree.
signal leaving

const Arena := preload("../arena.gd")
const Settle := preload("settle.gd")
const Stage := preload("stage.gd")

var arena: Arena

var _index: int
var _stage: Stage
var _root: Node
var _last_child: Node  # which is the first to leave the tree
var _own_mode: Node.ProcessMode
var _is_enabled: bool
var _scenery := []
var _has_left := false


func _init(index: int, stage: Stage) -> void:
	_index = index
	_stage = stage
	_replace(0, {})


## Begin a match. It takes some ticks, in which the scene is disabled.
func start(match_seed: int, options: Dictionary[String, float], step_ticks: int) -> void:
	var can_reset := arena.has_method(&"reset") if is_instance_valid(arena) else true
	await _stage.drain(step_ticks)
	_stage.restore_time_scale()
	seed(hash([match_seed, "global"]))
	if _has_left or not can_reset:
		_replace(match_seed, options)
	arena.options.assign(options)
	set_enabled(true)  # a disabled body is in no physics space, and `reset` may move or query it
	arena.start(match_seed)
	set_enabled(false)
	if _stage.is_alone and can_reset:
		await _stage.drain(step_ticks)
		if _has_left:  # `reset` has reloaded the scene
			seed(hash([match_seed, "global"]))
			_replace(match_seed, options)
			arena.start(match_seed, false)
			set_enabled(false)


## Let the match run, once its start has taken effect.
func wake() -> void:
	set_enabled(true)
	Settle.settle(_root)
	arena.rinkside_start_tick = Engine.get_physics_frames()


func set_enabled(enabled: bool) -> void:
	if _has_left or enabled == _is_enabled:
		return
	_is_enabled = enabled
	if not enabled:
		_scenery = Settle.keep_scenery(_root)
	_root.process_mode = _own_mode if enabled else Node.PROCESS_MODE_DISABLED
	if enabled:
		Settle.release_scenery(_scenery)


func _replace(match_seed: int, options: Dictionary[String, float]) -> void:
	if not _has_left and _root:
		_last_child.tree_exiting.disconnect(_on_exiting)
		_root.free()
	var nodes := _stage.instantiate()
	_root = nodes[0]
	arena = nodes[1]
	_has_left = false
	_is_enabled = true
	arena.random.seed = hash([match_seed, "ready"])
	arena.options.merge(options, true)
	_stage.place(_index, _root, arena)
	_own_mode = _root.process_mode
	arena.finished.connect(finished.emit)
	_last_child = Node.new()
	_root.add_child(_last_child, false, Node.INTERNAL_MODE_BACK)
	_last_child.tree_exiting.connect(_on_exiting)


func _on_exiting() -> void:
	_has_left = true
	leaving.emit()
