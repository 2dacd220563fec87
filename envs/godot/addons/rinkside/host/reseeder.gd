extends Node
## Seeds the global random numbers by the tick, while the launcher compares copies.
##
## Copies that call `randf()` would otherwise take each other's numbers. That changes their matches,
## but harms nothing.

enum Phase { BEFORE_COPY, AFTER_ALL, ARENA }

const LAST := 2_000_000_000

var _phase: Phase


func _init(phase: Phase) -> void:
	_phase = phase
	process_mode = PROCESS_MODE_ALWAYS
	if phase == Phase.AFTER_ALL:
		process_priority = LAST
		process_physics_priority = LAST


static func reseed(phase: Phase) -> void:
	seed(hash([phase, Engine.get_physics_frames(), Engine.is_in_physics_frame()]))


func _physics_process(_delta: float) -> void:
	reseed(_phase)


func _process(_delta: float) -> void:
	reseed(_phase)
