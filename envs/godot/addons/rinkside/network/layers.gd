extends RefCounted
## The arithmetic of a network.
##
## Values travel in fours and weights in 4 × 4 blocks, so that one `Projection * Vector4` does
## sixteen multiplications inside the engine.


static func fours(values: PackedFloat32Array) -> PackedVector4Array:
	var bytes := values.to_byte_array()
	bytes.resize(snappedi(bytes.size() + 4, 16))  # zeros fill the last four
	return bytes.to_vector4_array()


static func floats(values: PackedVector4Array) -> PackedFloat32Array:
	return values.to_byte_array().to_float32_array()


## The scale repeats if it is shorter than the values.
static func normalized(values: PackedFloat32Array, scale: Dictionary) -> PackedVector4Array:
	var result := fours(values)
	if scale:
		var means: Array = scale.mean
		var deviations: Array = scale.deviation
		var limit: float = scale.limit
		for at in result.size():
			var four: Vector4 = (result[at] - means[at % means.size()]) / deviations[at % means.size()]
			result[at] = four.clampf(-limit, limit)
	return result


static func linear(inputs: PackedVector4Array, layer: Dictionary) -> PackedVector4Array:
	var outputs := PackedVector4Array()
	var weight: Array = layer.weight  # untyped, as a project export drops a resource's array types
	var block := 0
	for sum: Vector4 in layer.bias:
		for four in inputs:
			sum += weight[block] * four
			block += 1
		outputs.append(sum)
	return outputs


## A linear layer, any layer normalisation, and a ReLU. The weights have centred the values.
static func dense(inputs: PackedVector4Array, layer: Dictionary) -> PackedVector4Array:
	var values := linear(inputs, layer)
	var gain := 1.0
	if layer.has("norm"):
		var squares := 0.0
		for four in values:
			squares += four.length_squared()
		gain = 1 / sqrt(squares / layer.norm.width + layer.norm.epsilon)
	for at in values.size():
		values[at] = values[at].maxf(0) * gain
	return values


## A GRU's next state. Its gates come in the order reset, update, new.
static func remember(
	features: PackedFloat32Array, state: PackedFloat32Array, gru: Dictionary
) -> PackedFloat32Array:
	var seen := floats(linear(fours(features), gru.features))
	var kept := floats(linear(fours(state), gru.state))
	var units := state.size()
	var next := PackedFloat32Array()
	for unit in units:
		var reset := 1 / (1 + exp(-seen[unit] - kept[unit]))
		var update := 1 / (1 + exp(-seen[units + unit] - kept[units + unit]))
		var fresh := tanh(seen[2 * units + unit] + reset * kept[2 * units + unit])
		next.append(lerpf(fresh, state[unit], update))
	return next
