extends RefCounted
## Runs the network in a file from `rinkside export --godot`.
##
## Values travel in fours and weights in 4 × 4 blocks, so that one `Projection * Vector4` does
## sixteen multiplications inside the engine.

const Arena := preload("arena.gd")

const FORMAT := 3  # the newest that this addon reads

var _file: Dictionary
var _rng := RandomNumberGenerator.new()  # its own, so that the game's seeded numbers stay as they are


func _init(resource: Resource) -> void:
	_file = resource.get_meta("_rinkside", {})


## Why this policy cannot play in the arena, or "" if it can.
func misfit(arena: Arena, observations: PackedStringArray) -> String:
	if _file.is_empty():
		return "it was not written by `rinkside export --godot`"
	if _file.rinkside_format > FORMAT:
		return "it has format %s, and this addon reads up to %d" % [_file.rinkside_format, FORMAT]
	var trained := "%s, rules version %d" % [_file.game, _file.rules_version]
	var here := "%s, rules version %d" % [arena.game_name, arena.rules_version]
	if trained != here:
		return "it was trained on %s, but this is %s" % [trained, here]
	var difference := _difference("observation", _file.observations, observations)
	return difference if difference else _difference("action", _actions(), _actions_of(arena))


## The likeliest action, or a sampled one if the file says so, as the arena's `act` takes it.
func decide(arena: Arena, observations: PackedFloat32Array) -> Dictionary:
	var outputs := _outputs(observations)
	if _file.get("stochastic"):
		_add_noise(outputs)
	var action := {}
	var at := 0
	for branch: Dictionary in _file.branches:
		var logits := outputs.slice(at, at + branch.choices.size())
		action[branch.name] = int(branch.choices[logits.find(logits.max())])
		at += logits.size()
	for field in arena.action_fields:
		if not field.whole:
			action[field.name] = remap(clampf(outputs[at], -1, 1), -1, 1, field.low, field.high)
			at += 1
	return action


## Gumbel noise for each logit, whose largest is then a sample, and normal noise for each amount.
func _add_noise(outputs: Array[float]) -> void:
	var at := 0
	for branch: Dictionary in _file.branches:
		for _choice: int in branch.choices.size():
			outputs[at] -= log(-log(_rng.randf_range(1e-12, 1 - 1e-7)))
			at += 1
	for deviation: float in _file.deviations:
		outputs[at] += _rng.randfn(0, deviation)
		at += 1


func _outputs(observations: PackedFloat32Array) -> Array[float]:
	var values := _inputs(observations)
	var layers: Array = _file.layers
	for number in layers.size():
		var layer: Dictionary = layers[number]
		values = _linear(values, layer.weight, layer.bias)
		if number < layers.size() - 1:
			_activate(values, layer.get("norm", {}))
	var outputs: Array[float] = []
	for four in values:
		outputs.append_array([four.x, four.y, four.z, four.w])
	return outputs


func _inputs(observations: PackedFloat32Array) -> PackedVector4Array:
	var padded := observations + PackedFloat32Array([0, 0, 0])
	var scale: Dictionary = _file.scale
	var inputs := PackedVector4Array()
	for at in range(0, observations.size(), 4):
		var four := Vector4(padded[at], padded[at + 1], padded[at + 2], padded[at + 3])
		if scale:
			four = (four - scale.mean[inputs.size()]) / scale.deviation[inputs.size()]
			four = four.clampf(-scale.limit, scale.limit)
		inputs.append(four)
	return inputs


## The arrays are untyped because a project export drops the types of a resource's arrays.
static func _linear(inputs: PackedVector4Array, weight: Array, bias: Array) -> PackedVector4Array:
	var outputs := PackedVector4Array()
	var block := 0
	for sum: Vector4 in bias:
		for four in inputs:
			sum += weight[block] * four
			block += 1
		outputs.append(sum)
	return outputs


## The layer normalisation, if there is one, and the ReLU. The weights have centred the values.
static func _activate(values: PackedVector4Array, norm: Dictionary) -> void:
	var gain := 1.0
	if norm:
		var squares := 0.0
		for four in values:
			squares += four.length_squared()
		gain = 1 / sqrt(squares / norm.width + norm.epsilon)
	for at in values.size():
		values[at] = values[at].maxf(0) * gain


func _actions() -> PackedStringArray:
	var actions := PackedStringArray()
	for branch: Dictionary in _file.branches:
		actions.append("%s (%s to %s)" % [branch.name, branch.choices[0], branch.choices[-1]])
	return actions + PackedStringArray(_file.amounts)


static func _actions_of(arena: Arena) -> PackedStringArray:
	var branches := PackedStringArray()
	var amounts := PackedStringArray()
	for field in arena.action_fields:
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
