@tool
extends RefCounted
## Plays by the network in a file from `rinkside export --godot`.

const Arena := preload("arena.gd")
const Encoders := preload("network/encoders.gd")
const Layers := preload("network/layers.gd")
const Limiter := preload("limiter.gd")
const Observer := preload("observer.gd")

const FORMAT := 6  # the newest that this addon reads
const USUAL_SLIDER := 0.5
const SLIDER_SPAN := 4.0  # of a slider's input to the network

var _file: Dictionary
var _roles := {}
var _observer: Observer
var _memory := PackedFloat32Array()
var _temperature := 0.0
var _sliders := PackedFloat32Array()  # as the network takes them
var _limiter := Limiter.new()  # the limits that it was trained under
var _handicap := Limiter.new()  # the further delay of a difficulty
var _rng := RandomNumberGenerator.new()  # its own, so that the game's seeded numbers stay as they are


func _init(resource: Resource, observer: Observer) -> void:
	_file = resource.get_meta("_rinkside", {})
	_observer = observer
	if _file.get("rinkside_format", 0) <= FORMAT:
		_roles = _file.get("roles", {"": _file})
		_file = _roles.get(observer.role, _file)
	_memory.resize(_file.get("memory", 0))
	_limiter.delay = _file.get("limits", {}).get("delay", 0)
	_limiter.hold = _file.get("limits", {}).get("hold", 1)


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


## The names of the sliders in an exported file.
static func slider_names(resource: Resource) -> PackedStringArray:
	var file: Dictionary = resource.get_meta("_rinkside", {})
	var names := {}
	for role: Dictionary in file.get("roles", {"": file}).values():
		for slider: String in role.get("sliders", []):
			names[slider] = true
	return names.keys()


## Take a bot's settings. Returns why they do not suit this policy, or "".
func adjust(difficulty: int, strength: float, sliders: Dictionary, decision_ticks: int) -> String:
	_sliders.clear()
	for slider: String in _file.get("sliders", []):
		_sliders.append(SLIDER_SPAN * (clampf(sliders.get(slider, USUAL_SLIDER), 0, 1) - 0.5))
	_temperature = float(_file.get("stochastic", false))
	if "strength" in _file:
		var points: Array = _file.strength.temperatures
		var place := minf(strength, (difficulty - 1) / 4.0) * (points.size() - 1)
		_temperature = lerpf(points[floori(place)], points[ceili(place)], fmod(place, 1))
	elif strength < 1:
		return "it has no scale of strength; run `rinkside calibrate`, and export it again"
	elif "difficulties" in _file:
		var handicap: Dictionary = _file.difficulties[difficulty - 1]
		_temperature = handicap.temperature if handicap.temperature else _temperature
		if not _is_masked():  # a choice that comes late may have become illegal
			_handicap.delay = _rounded(handicap.delay * Engine.physics_ticks_per_second / decision_ticks)
	elif difficulty < 5:
		return "it knows no difficulties; export it again"
	return ""


## Clear the memory, for a new match.
func forget() -> void:
	_memory.fill(0)
	_limiter.clear()
	skip_turn()


## A difficulty does not delay the first action of the next turn.
func skip_turn() -> void:
	_handicap.clear()


## The action to take now, as the arena's `act` takes it.
## [param rows] are the observer's. The action is empty if the mask among them allows none.
func decide(observations: PackedFloat32Array, rows := []) -> Dictionary:
	var chosen := _choose(observations, rows) if _limiter.is_free() else _limiter.last()
	return _named(_handicap.advance(_limiter.advance(chosen))) if chosen else {}


## The likeliest action, or a sampled one if the file or the bot's settings say so.
func _choose(observations: PackedFloat32Array, rows: Array) -> PackedFloat32Array:
	var outputs := _outputs(observations + _sliders + _last_choice(), rows)
	if _temperature:
		_add_noise(outputs)
	if _is_masked():
		for at: int in rows[-1].size():
			if not rows[-1][at]:
				outputs[at] = -INF
	var action := PackedFloat32Array()
	var at := 0
	for branch: Dictionary in _file.branches:
		var logits := outputs.slice(at, at + branch.choices.size())
		if logits.max() == -INF:
			push_error("Rinkside: action_mask() allows no choice of '%s'" % branch.name)
			return []
		action.append(logits.find(logits.max()))
		at += logits.size()
	for amount: String in _file.amounts:
		action.append(outputs[at] if amount in _file.get("unbounded", []) else clampf(outputs[at], -1, 1))
		at += 1
	return action


## What a policy with limits sees of it: a flag for each choice of each branch, then the amounts.
func _last_choice() -> PackedFloat32Array:
	var inputs := PackedFloat32Array()
	if "limits" in _file:
		var last := _limiter.last()
		var branches: int = _file.branches.size()
		for branch in branches:
			for choice: int in _file.branches[branch].choices.size():
				inputs.append(float(last and last[branch] == choice))
		for amount: int in _file.amounts.size():
			inputs.append(last[branches + amount] if last else 0.0)
	return inputs


func _named(values: PackedFloat32Array) -> Dictionary:
	var action := {}
	for branch: Dictionary in _file.branches:
		action[branch.name] = int(branch.choices[int(values[action.size()])])
	for field in _observer.actions:
		if not field.whole:
			var value := remap(values[action.size()], -1, 1, field.low, field.high)
			if field.name in _file.get("unbounded", []):
				value = field.default + values[action.size()]
			action[field.name] = clampf(value, field.low, field.high)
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
		values = Layers.fours(_features(values, observations.size(), rows))
	var layers: Array = _file.layers
	for number in layers.size() - 1:
		values = Layers.dense(values, layers[number])
	return Array(Layers.floats(Layers.linear(values, layers[-1])))


func _features(inputs: PackedVector4Array, count: int, rows: Array) -> PackedFloat32Array:
	var features := Layers.floats(inputs).slice(0, count)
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
