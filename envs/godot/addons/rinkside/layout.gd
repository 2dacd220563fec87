extends RefCounted
## Lays the dictionary that an arena's method returns out as floats, always in the same order.

const AXES := {TYPE_VECTOR2: "xy", TYPE_VECTOR2I: "xy", TYPE_VECTOR3: "xyz", TYPE_VECTOR3I: "xyz"}

## One for each float: "speed", "puck_x", "rays_0".
var names: PackedStringArray = []

var _method: String
var _keys: Array
var _entries: int


## The keys in [param elsewhere] are left to the caller.
func _init(method: String, sample: Dictionary, elsewhere := []) -> void:
	_method = method
	_keys = sample.keys().filter(func(key: Variant) -> bool: return str(key) not in elsewhere)
	_entries = sample.size()
	for key: Variant in _keys:
		_name(str(key), sample[key])


## Append one float to the row for each of [member names].
func write(values: Dictionary, row: PackedFloat32Array) -> void:
	var size := row.size() + names.size()
	for key: Variant in _keys:
		var value: Variant = values.get(key)
		if value is float or value is int:  # a call would cost more than the rest
			row.append(value)
		else:
			flatten(value, row)
	if row.size() != size or values.size() != _entries:
		row.resize(size)
		var message := "Rinkside: %s() must always return the same names and sizes: %s, but not %s"
		push_error(message % [_method, ", ".join(names), values])


func _name(prefix: String, value: Variant) -> void:
	if value is float or value is int or value is bool:
		names.append(prefix)
	elif typeof(value) in AXES:
		for axis: String in AXES[typeof(value)]:
			names.append("%s_%s" % [prefix, axis])
	elif typeof(value) >= TYPE_ARRAY:
		for index: int in value.size():
			_name("%s_%d" % [prefix, index], value[index])
	else:
		var message := "Rinkside: %s() gives '%s' as %s, not a number, boolean, vector or array"
		push_error(message % [_method, prefix, type_string(typeof(value))])


## Append a number, a boolean, a vector, or an array of these.
static func flatten(value: Variant, row: PackedFloat32Array) -> void:
	if value is float or value is int or value is bool:
		row.append(value)
	elif value is Vector2:  # the commonest cases take a short cut
		row.append(value.x)
		row.append(value.y)
	elif value is PackedFloat32Array:
		row.append_array(value)
	elif typeof(value) in AXES:
		for axis: int in AXES[typeof(value)].length():
			row.append(value[axis])
	elif typeof(value) >= TYPE_ARRAY:
		for item: Variant in value:
			flatten(item, row)
