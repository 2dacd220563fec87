extends RefCounted
## Protobuf's wire format for the messages in schema.gd, each of which is a Dictionary here.

enum Wire { VARINT = 0, EIGHT_BYTES = 1, SIZED = 2, FOUR_BYTES = 5 }

const Schema := preload("schema.gd")

const MAX_INT := 0x7FFF_FFFF_FFFF_FFFF
const UINT32_MASK := 0xFFFF_FFFF


## The message may leave out any field.
static func encode(type: String, message: Dictionary) -> PackedByteArray:
	var out := PackedByteArray()
	var fields: Dictionary = Schema.MESSAGES[type]
	for number: int in fields:
		var field: Array = fields[number]
		var value: Variant = message.get(field[0])
		if value != null and field[2] == Schema.REPEATED:
			for item: Variant in value:
				_put(out, number, field[1], item)
		elif value or value is Dictionary:  # a zero is left out, but an empty message is not
			_put(out, number, field[1], value)
	return out


## The message with every plain field filled in, and `body` naming its oneof's member.
## Empty if the bytes are no such message.
static func decode(type: String, bytes: PackedByteArray) -> Dictionary:
	var reader := Reader.new(bytes)
	var message := _read_message(type, reader)
	return {} if reader.failed else message


static func _put(out: PackedByteArray, number: int, type: Variant, value: Variant) -> void:
	match type:
		Schema.UINT32, Schema.UINT64:
			_put_varint(out, number << 3 | Wire.VARINT)
			_put_varint(out, int(value))
		Schema.FIXED64:
			_put_varint(out, number << 3 | Wire.EIGHT_BYTES)
			out.append_array(PackedInt64Array([value]).to_byte_array())
		Schema.DOUBLE:
			_put_varint(out, number << 3 | Wire.EIGHT_BYTES)
			out.append_array(PackedFloat64Array([value]).to_byte_array())
		_:
			var content := _content(type, value)
			_put_varint(out, number << 3 | Wire.SIZED)
			_put_varint(out, content.size())
			out.append_array(content)


static func _content(type: Variant, value: Variant) -> PackedByteArray:
	match type:
		Schema.BYTES:
			return value.to_utf8_buffer() if value is String else value
		Schema.FLOATS:
			return value.to_byte_array()
		Schema.UINT32S:
			var packed := PackedByteArray()
			for item: int in value:
				_put_varint(packed, item)
			return packed
	return encode(type, value)


static func _put_varint(out: PackedByteArray, value: int) -> void:
	while value > 0x7F:
		out.append(value & 0x7F | 0x80)
		value >>= 7
	out.append(value)


static func _read_message(type: String, reader: Reader) -> Dictionary:
	var fields: Dictionary = Schema.MESSAGES[type]
	var message := _defaults(fields)
	while reader.has_more():
		var tag := reader.varint()
		var wire := tag & 7
		var raw: Variant = reader.value(wire)
		if tag >> 3 == 0:
			reader.failed = true
		elif tag >> 3 in fields and not reader.failed:
			_store(message, fields[tag >> 3], wire, raw, reader)
	return message


static func _defaults(fields: Dictionary) -> Dictionary:
	var message := {}
	for field: Array in fields.values():
		match field[1]:
			_ when field[2] == Schema.REPEATED:
				message[field[0]] = []
			Schema.UINT32, Schema.UINT64, Schema.FIXED64, Schema.DOUBLE:
				message[field[0]] = 0
			Schema.BYTES:
				message[field[0]] = PackedByteArray()
			Schema.FLOATS:
				message[field[0]] = PackedFloat32Array()
			Schema.UINT32S:
				message[field[0]] = []
	return message


## A value of the wrong wire type is an unknown field, which protobuf skips.
static func _store(
	message: Dictionary, field: Array, wire: int, raw: Variant, from: Reader
) -> void:
	var value: Variant = _read_sized(field[1], raw, from) if wire == Wire.SIZED else null
	match [field[1], wire]:
		[Schema.UINT32, Wire.VARINT]:
			value = raw & UINT32_MASK
		[Schema.UINT64, Wire.VARINT]:
			value = raw if raw >= 0 else MAX_INT  # too large for an int, and past every limit
		[Schema.FIXED64, Wire.EIGHT_BYTES]:
			value = raw.decode_s64(0)
		[Schema.DOUBLE, Wire.EIGHT_BYTES]:
			value = raw.decode_double(0)
		[Schema.UINT32S, Wire.VARINT]:
			value = [raw & UINT32_MASK]
		[Schema.FLOATS, Wire.FOUR_BYTES]:
			value = raw.to_float32_array()
	if value == null:
		return
	if field[2] == Schema.REPEATED:
		message[field[0]].append(value)
	elif value is Array or value is PackedFloat32Array:
		message[field[0]].append_array(value)
	else:
		message[field[0]] = value
	if field[2] == Schema.BODY:
		message.body = field[0]


static func _read_sized(type: Variant, bytes: PackedByteArray, outer: Reader) -> Variant:
	var reader := Reader.new(bytes)
	var value: Variant
	match type:
		Schema.BYTES:
			value = bytes
		Schema.FLOATS:
			reader.failed = bytes.size() % 4 != 0
			value = null if reader.failed else bytes.to_float32_array()
		Schema.UINT32S:
			value = []
			while reader.has_more():
				value.append(reader.varint() & UINT32_MASK)
		_ when type is String:
			value = _read_message(type, reader)
	outer.failed = reader.failed
	return value


class Reader:
	var failed := false

	var _bytes: PackedByteArray
	var _at := 0

	func _init(bytes: PackedByteArray) -> void:
		_bytes = bytes

	func has_more() -> bool:
		return _at < _bytes.size() and not failed

	## An int for a varint, and otherwise the bytes.
	func value(wire: int) -> Variant:
		match wire:
			Wire.VARINT:
				return varint()
			Wire.EIGHT_BYTES:
				return _take(8)
			Wire.SIZED:
				return _take(varint())
			Wire.FOUR_BYTES:
				return _take(4)
		failed = true
		return null

	func varint() -> int:
		var result := 0
		for shift in range(0, 64, 7):
			if not has_more():
				break
			var byte := _bytes[_at]
			_at += 1
			result |= (byte & 0x7F) << shift
			if byte < 0x80:
				return result
		failed = true
		return 0

	func _take(size: int) -> PackedByteArray:
		if size < 0 or size > _bytes.size() - _at:
			failed = true
			return PackedByteArray()
		_at += size
		return _bytes.slice(_at - size, _at)
