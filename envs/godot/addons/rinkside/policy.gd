extends RefCounted
## Plays by the network in a file from `rinkside export --godot`.

const Arena := preload("arena.gd")
const Encoders := preload("network/encoders.gd")
const Layers := preload("network/layers.gd")
const Observer := preload("observer.gd")

const FORMAT := 5  # the newest that this addon reads

var _file: Dictionary
var _roles := {}
var _observer: Observer
var _memory := PackedFloat32Array()
var _temperature := 0.0
var _delay := 0  # in decisions
var _queue: Array[Dictionary] = []  # the actions that wait it out, oldest first
var _rng := RandomNumberGenerator.new()  # its own, so that the game's seeded numbers stay as they are


func _init(resource: Resource, observer: Observer) -> void:
	_file = resource.get_meta("_rinkside", {})
	_observer = observer
	if _file.get("rinkside_format", 0) <= FORMAT:
		_roles = _file.get("roles", {"": _file})
		_file = _roles.get(observer.role, _file)
	_memory.resize(_file.get("memory", 0))
	_temperature = float(_file.get("stochastic", false))


## Why this policy cannot play in the arena, or "" if it can.
func misfit(arena: Arena) -> String:
	if _file.is_empty():
		return "it was not written by `rinkside export --godot`"
	if _file.rinkside_format > FORMAT:
		return "it has format %s, and this addon reads up to %d" % [_file.rinkside_format, FORMAT]
	if _observer.role not in _roles:
		var roles := "no roles" if "" in _roles else "the roles %s" % [_roles.keys()]
		return "it has %s, and the seat's is '%s'" % [roles, _observer.role]
	var trained := "%s, rules version %d" % [_file.game, _file.rules_version]
	var here := "%s, rules version %d" % [arena.game_name, arena.rules_version]
	if trained != here:
		return "it was trained on %s, but this is %s" % [trained, here]
	for difference in [
		_difference("observation", _file.observations, _observer.flat.names),
		_difference("grid or list", _groups(), _observed_groups()),
		_difference("action", _actions(), _actions_of(_observer.actions)),
	]:
		if difference:
			return difference
	return ""


## Returns why it cannot play at this level, from 1 to 5, or "" if it can.
func set_difficulty(level: int, decision_ticks: int) -> String:
	if "difficulties" not in _file:
		return "" if level == 5 else "it knows no difficulties; export it again"
	var handicap: Dictionary = _file.difficulties[level - 1]
	if handicap.temperature:
		_temperature = handicap.temperature
	if not _is_masked():  # a choice that comes late may have become illegal
		_delay = _rounded(handicap.delay * Engine.physics_ticks_per_second / decision_ticks)
	return ""


## Clear the memory, for a new match.
func forget() -> void:
	_memory.fill(0)
	skip_turn()


## The first action of the next turn then has no earlier ones to wait behind.
func skip_turn() -> void:
	_queue.clear()


## The action to take now, as the arena's `act` takes it.
## [param rows] are the observer's. The action is empty if the mask among them allows none.
func decide(observations: PackedFloat32Array, rows := []) -> Dictionary:
	var chosen := _choose(observations, rows)
	while _queue.size() <= _delay:
		_queue.append(chosen)
	return _queue.pop_front()


## The likeliest action, or a sampled one if the file or the difficulty says so.
func _choose(observations: PackedFloat32Array, rows: Array) -> Dictionary:
	var outputs := _outputs(observations, rows)
	if _temperature:
		_add_noise(outputs)
	if _is_masked():
		for at: int in rows[-1].size():
			if not rows[-1][at]:
				outputs[at] = -INF
	var action := {}
	var at := 0
	for branch: Dictionary in _file.branches:
		var logits := outputs.slice(at, at + branch.choices.size())
		if logits.max() == -INF:
			push_error("Rinkside: action_mask() allows no choice of '%s'" % branch.name)
			return {}
		action[branch.name] = int(branch.choices[logits.find(logits.max())])
		at += logits.size()
	for field in _observer.actions:
		if not field.whole:
			var value := remap(outputs[at], -1, 1, field.low, field.high)
			if field.name in _file.get("unbounded", []):
				value = field.default + outputs[at]
			action[field.name] = clampf(value, field.low, field.high)
			at += 1
	return action


## Gumbel noise for each logit, whose largest is then a sample, and normal noise for each amount.
func _add_noise(outputs: Array) -> void:
	var at := 0
	for branch: Dictionary in _file.branches:
		for _choice: int in branch.choices.size():
			outputs[at] -= _temperature * log(-log(_rng.randf_range(1e-12, 1 - 1e-7)))
			at += 1
	for deviation: float in _file.deviations:
		outputs[at] += _rng.randfn(0, _temperature * deviation)
		at += 1


func _is_masked() -> bool:
	return _observer.groups and _observer.groups[-1].kind == Observer.Kind.MASK


## A half goes to the even number, as in the trainer.
static func _rounded(value: float) -> int:
	return 2 * roundi(value / 2) if is_equal_approx(fmod(value, 1), 0.5) else roundi(value)


func _outputs(observations: PackedFloat32Array, rows: Array) -> Array:
	var values := Layers.normalized(observations, _file.scale)
	if rows or _memory:
		values = Layers.fours(_features(values, rows))
	var layers: Array = _file.layers
	for number in layers.size() - 1:
		values = Layers.dense(values, layers[number])
	return Array(Layers.floats(Layers.linear(values, layers[-1])))


func _features(inputs: PackedVector4Array, rows: Array) -> PackedFloat32Array:
	var features := Layers.floats(inputs).slice(0, _file.observations.size())
	for at in rows.size():
		var group := _observer.groups[at]
		match group.kind:
			Observer.Kind.GRID:
				features += Encoders.grid(rows[at], _file.encoders[group.name])
			Observer.Kind.ENTITIES:
				var width := group.fields.size()
				features += Encoders.entities(rows[at], width, inputs, _file.encoders[group.name])
	if _memory:
		_memory = Layers.remember(features, _memory, _file.gru)
	return features + _memory


func _groups() -> PackedStringArray:
	var groups := PackedStringArray()
	for grid: Dictionary in _file.get("grids", []):
		groups.append(_described(grid.name, [grid.height, grid.width], grid.layers))
	for list: Dictionary in _file.get("entities", []):
		groups.append(_described(list.name, [], list.features))
	return groups


func _observed_groups() -> PackedStringArray:
	var groups := PackedStringArray()
	for group in _observer.groups:
		match group.kind:
			Observer.Kind.GRID:
				groups.append(_described(group.name, group.shape, group.fields))
			Observer.Kind.ENTITIES:
				groups.append(_described(group.name, [], group.layout.names))
	return groups


static func _described(group: String, sides: Array, names: PackedStringArray) -> String:
	var size := "%d × %d of " % [sides[1], sides[0]] if sides else ""
	return "%s (%s%s)" % [group, size, ", ".join(names)]


func _actions() -> PackedStringArray:
	var actions := PackedStringArray()
	for branch: Dictionary in _file.branches:
		actions.append("%s (%s to %s)" % [branch.name, branch.choices[0], branch.choices[-1]])
	return actions + PackedStringArray(_file.amounts)


static func _actions_of(fields: Array[Dictionary]) -> PackedStringArray:
	var branches := PackedStringArray()
	var amounts := PackedStringArray()
	for field in fields:
		if field.whole:
			branches.append("%s (%d to %d)" % [field.name, field.low, field.high])
		else:
			amounts.append(field.name)
	return branches + amounts


static func _difference(kind: String, its: PackedStringArray, ours: PackedStringArray) -> String:
	for index in maxi(its.size(), ours.size()):
		var trained := "'%s'" % its[index] if index < its.size() else "nothing"
		var here := "'%s'" % ours[index] if index < ours.size() else "nothing"
		if trained != here:
			var message := "it was trained with %s as %s %d, where the arena has %s; train it again"
			return message % [trained, kind, index + 1, here]
	return ""
