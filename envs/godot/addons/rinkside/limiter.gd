extends RefCounted
## Lets one seat's actions take effect late, and hold for a while. Both are counted in decisions.
##
## An action is the index of each branch's choice, and then each amount.

var delay := 0
var hold := 1

var _wait := 0
var _history: Array[PackedFloat32Array] = []  # what was chosen, newest first


## The next action then has no earlier ones to wait behind.
func clear() -> void:
	_wait = 0
	_history.clear()


## Whether a new action may be chosen.
func is_free() -> bool:
	return _wait == 0


## Empty before the first.
func last() -> PackedFloat32Array:
	return _history[0] if _history else PackedFloat32Array()


## Returns the action that takes effect now.
func advance(chosen: PackedFloat32Array) -> PackedFloat32Array:
	_wait = hold - 1 if chosen != last() else maxi(_wait - 1, 0)
	_history.push_front(chosen)
	while _history.size() <= delay:
		_history.push_back(_history[-1])
	_history.resize(delay + 1)
	return _history[-1]
