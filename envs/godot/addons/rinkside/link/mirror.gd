extends RefCounted
## One channel of a client's commands: its newest row for each slot.

const Table := preload("table.gd")

## By slot, without the slot's own column. A row is replaced, never changed, so it may be kept.
var rows: Array[PackedFloat32Array] = []

var _name: String
var _fields: Array[Dictionary]
var _low := PackedFloat32Array()
var _high := PackedFloat32Array()
var _whole := PackedByteArray()


func _init(name: String, fields: Array, repeats: int, matches: int) -> void:
	_name = name
	_fields = [Table.counter("slot", matches - 1)]
	for _record in repeats:
		_fields.append_array(fields)
	var defaults := PackedFloat32Array()
	for field in _fields:
		_low.append(field.low)
		_high.append(field.high)
		_whole.append(int(field.whole))
		defaults.append(field.default)
	rows.resize(matches)
	rows.fill(defaults.slice(1))


## The bytes of all its values.
func size() -> int:
	return 4 * rows.size() * rows[0].size()


## Why these rows are refused, or "" if they are not.
func check(values: PackedFloat32Array) -> String:
	var width := _fields.size()
	if values.size() % width:
		return "channel '%s' has %d values, not rows of %d" % [_name, values.size(), width]
	var column := 0
	for value in values:
		var within := _low[column] <= value and value <= _high[column]  # false for NaN
		if not within or (_whole[column] and value != floorf(value)):
			var field := _fields[column]
			var kind := "whole number" if field.whole else "number"
			var message := "%s.%s is %s, but must be a %s from %s to %s"
			return message % [_name, field.name, value, kind, field.low, field.high]
		column = (column + 1) % width
	return ""


func write(values: PackedFloat32Array) -> void:
	var width := _fields.size()
	for at in range(0, values.size(), width):
		rows[int(values[at])] = values.slice(at + 1, at + width)
