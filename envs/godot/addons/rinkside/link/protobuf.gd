extends RefCounted
## Protobuf's wire format for the messages in schema.gd, each of which is a Dictionary here.
##
## A step of the game passes through this four times, and a call costs GDScript more than a few
## lines do. So the usual cases, such as a varint of one byte, are written out where they occur.

enum Wire { VARINT = 0, EIGHT_BYTES = 1, SIZED = 2, FOUR_BYTES = 5 }

const Schema := preload("schema.gd")

const MAX_INT := 0x7FFF_FFFF_FFFF_FFFF
const UINT32_MASK := 0xFFFF_FFFF
const VALUE_BITS := 0x7F
const MAX_SHIFT := 63

## By type: its fields in order, each of them by every tag that it may come with, and its defaults.
static var _fields: Dictionary[String, Array] = {}
static var _by_tag: Dictionary[String, Dictionary] = {}
static var _defaults: Dictionary[String, Dictionary] = {}


static func _static_init() -> void:
	for type: String in Schema.MESSAGES:
		_fields[type] = []
		_by_tag[type] = {}
		_defaults[type] = {}
		for number: int in Schema.MESSAGES[type]:
			var field := Field.new(number, Schema.MESSAGES[type][number])
			_fields[type].append(field)
			_by_tag[type][field.tag] = field
			if field.single_tag:
				_by_tag[type][field.single_tag] = field
			if field.default != null:
				_defaults[type][field.name] = field.default


## The message may leave out any field.
static func encode(type: String, message: Dictionary) -> PackedByteArray:
	var out := PackedByteArray()
	var left := message.size()
	for field: Field in _fields[type]:
		if field.name not in message:
			continue
		var value: Variant = message[field.name]
		if field.is_repeated:
			for item: Variant in value:
				_put_sized(out, field, item)
		elif not (value or value is Dictionary):  # a zero is left out, but an empty message is not
			pass
		elif field.wire == Wire.SIZED:
			_put_sized(out, field, value)
		elif field.wire == Wire.VARINT:
			out.append(field.tag)
			_put_varint(out, int(value))
		else:
			out.append(field.tag)
			out.resize(out.size() + 8)
			if field.scalar == Schema.DOUBLE:
				out.encode_double(out.size() - 8, value)
			else:
				out.encode_s64(out.size() - 8, value)
		left -= 1
		if not left:
			break
	return out


## The message with every plain field filled in, and `body` naming its oneof's member.
## Empty if the bytes are no such message.
static func decode(type: String, bytes: PackedByteArray) -> Dictionary:
	var message: Variant = _read_message(type, bytes)
	return {} if message == null else message


static func _put_sized(out: PackedByteArray, field: Field, value: Variant) -> void:
	var content: PackedByteArray
	if field.message:
		content = encode(field.message, value)
	elif field.scalar == Schema.FLOATS:
		content = value.to_byte_array()
	elif field.scalar == Schema.BYTES:
		content = value if value is PackedByteArray else value.to_utf8_buffer()
	else:
		for item: int in value:
			_put_varint(content, item)
	out.append(field.tag)
	_put_varint(out, content.size())
	out.append_array(content)


static func _put_varint(out: PackedByteArray, value: int) -> void:
	while value > VALUE_BITS:
		out.append(value & VALUE_BITS | 0x80)
		value >>= 7
	out.append(value)


## Null if it is damaged. A field of the wrong wire type is an unknown one, which protobuf skips.
static func _read_message(type: String, bytes: PackedByteArray) -> Variant:
	var fields: Dictionary = _by_tag[type]
	var message: Dictionary = _defaults[type].duplicate(true)
	var at := 0
	var end := bytes.size()
	while at < end:
		var tag := bytes[at]
		if tag > VALUE_BITS:
			tag = _varint(bytes, at)
			at = _last_byte(bytes, at)
		at += 1
		var wire := tag & 7
		var number := 0  # the varint, or the size of the bytes
		if at >= end or tag >> 3 == 0:
			return null
		elif wire == Wire.VARINT or wire == Wire.SIZED:
			number = bytes[at]
			if number > VALUE_BITS:
				number = _varint(bytes, at)
				at = _last_byte(bytes, at)
			at += 1
		elif wire == Wire.EIGHT_BYTES or wire == Wire.FOUR_BYTES:
			number = 8 if wire == Wire.EIGHT_BYTES else 4
		else:
			return null
		var size := 0 if wire == Wire.VARINT else number
		if size < 0 or size > end - at:
			return null
		var field: Field = fields.get(tag)
		if field and wire == Wire.VARINT:
			_store_varint(message, field, number)
		elif field and not _store_bytes(message, field, bytes.slice(at, at + size)):
			return null
		at += size
	return message


static func _store_varint(message: Dictionary, field: Field, value: int) -> void:
	if field.scalar == Schema.UINT32:
		message[field.name] = value & UINT32_MASK
	elif field.scalar == Schema.UINT64:
		message[field.name] = value if value >= 0 else MAX_INT  # past every limit, as it should be
	else:
		message[field.name].append(value & UINT32_MASK)


## Returns whether they are sound.
static func _store_bytes(message: Dictionary, field: Field, bytes: PackedByteArray) -> bool:
	var value: Variant = bytes
	if field.message:
		value = _read_message(field.message, bytes)
		if value == null:
			return false
	elif field.scalar == Schema.FLOATS:
		if bytes.size() % 4:
			return false
		value = message[field.name] + bytes.to_float32_array()
	elif field.scalar == Schema.FIXED64:
		value = bytes.decode_s64(0)
	elif field.scalar == Schema.DOUBLE:
		value = bytes.decode_double(0)
	elif field.scalar == Schema.UINT32S:
		return _read_varints(bytes, message[field.name])
	if field.is_repeated:
		message[field.name].append(value)
	else:
		message[field.name] = value
	if field.is_body:
		message.body = field.name
	return true


static func _read_varints(bytes: PackedByteArray, into: Array) -> bool:
	var at := 0
	while at < bytes.size():
		into.append(_varint(bytes, at) & UINT32_MASK)
		at = _last_byte(bytes, at) + 1
	return at == bytes.size()


static func _varint(bytes: PackedByteArray, at: int) -> int:
	var value := 0
	var shift := 0
	while at < bytes.size() and shift <= MAX_SHIFT:
		value |= (bytes[at] & VALUE_BITS) << shift
		if bytes[at] <= VALUE_BITS:
			break
		at += 1
		shift += 7
	return value


## Of the varint that starts here. It lies beyond the bytes if the varint is cut off or too long.
static func _last_byte(bytes: PackedByteArray, at: int) -> int:
	for last in range(at, mini(at + 10, bytes.size())):
		if bytes[last] <= VALUE_BITS:
			return last
	return bytes.size()


class Field:
	var name: StringName
	var message := ""  # its type, unless it is a scalar
	var scalar := -1
	var wire := Wire.SIZED
	var tag: int  # of one byte, since no field's number is above 15
	var single_tag := 0  # of one item of a packed list, which may also come on its own
	var is_repeated: bool
	var is_body: bool
	var default: Variant

	func _init(number: int, declared: Array) -> void:
		name = declared[0]
		is_repeated = declared[2] == Schema.REPEATED
		is_body = declared[2] == Schema.BODY
		match declared[1]:
			Schema.UINT32, Schema.UINT64:
				wire = Wire.VARINT
				default = 0
			Schema.FIXED64, Schema.DOUBLE:
				wire = Wire.EIGHT_BYTES
				default = 0
			Schema.BYTES:
				default = PackedByteArray()
			Schema.FLOATS:
				single_tag = number << 3 | Wire.FOUR_BYTES
				default = PackedFloat32Array()
			Schema.UINT32S:
				single_tag = number << 3 | Wire.VARINT
				default = []
		if declared[1] is String:
			message = declared[1]
		else:
			scalar = declared[1]
		if is_repeated:
			default = []
		tag = number << 3 | wire
