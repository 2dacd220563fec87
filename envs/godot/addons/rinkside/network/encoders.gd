extends RefCounted
## Turns a grid or a list of entities into features.

const Layers := preload("layers.gd")


static func grid(cells: Variant, encoder: Dictionary) -> PackedFloat32Array:
	if cells is PackedByteArray:
		cells = PackedFloat32Array(Array(cells))
	var values := Layers.floats(Layers.normalized(cells, encoder.scale))
	for layer: Dictionary in encoder.convolutions:
		values = _convolve(values, layer)
	return values


## Each unit's maximum, and then its sum over 1 more than the number of entities.
static func entities(
	rows: PackedFloat32Array, width: int, inputs: PackedVector4Array, encoder: Dictionary
) -> PackedFloat32Array:
	var first: Dictionary = encoder.first
	if encoder.has("context"):
		var bias := Array(Layers.linear(inputs, encoder.context))
		for at in bias.size():
			bias[at] += first.bias[at]
		first = {weight = first.weight, bias = bias}
	var highest := PackedVector4Array()
	highest.resize(encoder.second.bias.size())
	var mean := highest.duplicate()
	var count := 0
	while count * width < rows.size() and rows[count * width]:
		var row := rows.slice(count * width + 1, (count + 1) * width)
		var values := Layers.dense(Layers.normalized(row, encoder.scale), first)
		values = Layers.dense(values, encoder.second)
		for at in values.size():
			highest[at] = highest[at].max(values[at])
			mean[at] += values[at]
		count += 1
	for at in mean.size():
		mean[at] /= count + 1
	return Layers.floats(highest + mean)


static func _convolve(values: PackedFloat32Array, layer: Dictionary) -> PackedFloat32Array:
	var depth: int = layer.before[2]
	var kernel: int = layer.kernel
	var rows := _padded_rows(values, layer.before, layer.padding)
	var outputs := PackedVector4Array()
	for top in range(0, rows.size() - kernel + 1, layer.stride):
		for left in range(0, rows[0].size() - kernel * depth + 1, layer.stride * depth):
			var patch := PackedFloat32Array()
			for row in kernel:
				patch.append_array(rows[top + row].slice(left, left + kernel * depth))
			outputs.append_array(Layers.dense(Layers.fours(patch), layer))
	return Layers.floats(outputs)


static func _padded_rows(
	values: PackedFloat32Array, shape: Array, padding: int
) -> Array[PackedFloat32Array]:
	var length: int = shape[1] * shape[2]
	var margin := PackedFloat32Array()
	margin.resize(padding * shape[2])
	var blank := PackedFloat32Array()
	blank.resize(length + 2 * margin.size())
	var rows: Array[PackedFloat32Array] = []
	for row in range(-padding, shape[0] + padding):
		var inside: bool = 0 <= row and row < shape[0]
		rows.append(margin + values.slice(row * length, (row + 1) * length) + margin if inside else blank)
	return rows
