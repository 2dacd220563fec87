extends RefCounted
## Lays out what the seats of one role see: the flat list, and a group for each grid, each list and the mask.

enum Kind { GRID = 1, ENTITIES = 2, MASK = 3 }  # as in link.proto

const Arena := preload("arena.gd")
const Layout := preload("layout.gd")

const MASK := "action_mask"

var role: String
var actions: Array[Dictionary]  # the role's own, and those that every role has
var flat: Layout
var groups: Array[Group] = []

var _sensors: Dictionary[String, Dictionary] = {}  # what each gives while its node is gone
var _inputs: Dictionary[String, String] = {}  # each input branch, by its observation's name


func _init(arena: Arena, seat: int) -> void:
	role = arena.role_of(seat)
	actions = arena.actions_of(seat)
	var declared: Array = (arena.grids + arena.entity_lists).filter(_is_own) + _add_sensors(arena, seat)
	for field in actions:
		if field.name in arena.rinkside_inputs.branches:
			_inputs[field.name.left(54) + "_held"] = field.name
	var sample := _seen(arena, seat)
	for grid: Dictionary in declared.filter(func(each: Dictionary) -> bool: return "layers" in each):
		var group := Group.new(grid.name, Kind.GRID, [grid.size.y, grid.size.x], grid.layers)
		group.holds_bytes = sample.get(grid.name) is Image or sample.get(grid.name) is PackedByteArray
		groups.append(group)
	for list: Dictionary in declared.filter(func(each: Dictionary) -> bool: return "most" in each):
		var layout := Layout.new("observe", list.example)
		var fields := PackedStringArray(["is present"]) + layout.names
		groups.append(Group.new(list.name, Kind.ENTITIES, [list.most], fields, layout))
	flat = Layout.new("observe", sample, groups.map(func(each: Group) -> String: return each.name))
	if arena.has_method(MASK) and actions.any(_choices):
		var choices := 0
		for field in actions:
			choices += _choices(field)
		groups.append(Group.new(MASK, Kind.MASK, [choices], ["allowed"]))
		groups[-1].holds_bytes = true


## An empty row for each group.
func new_rows() -> Array:
	return groups.map(func(group: Group) -> Variant: return group.new_row())


## Append what the seat sees to the flat list's row, and to each group's.
func write(arena: Arena, seat: int, row: PackedFloat32Array, rows: Array) -> void:
	var seen := _seen(arena, seat) if _sensors or _inputs else arena.observe(seat)
	flat.write(seen, row)
	if groups.is_empty():
		return
	for at in groups.size():
		var group := groups[at]
		var size: int = rows[at].size() + group.size
		match group.kind:
			Kind.GRID:
				_write_grid(group, seen.get(group.name), rows[at])
			Kind.ENTITIES:
				_write_entities(group, seen.get(group.name), rows[at])
			Kind.MASK:
				_write_mask(arena.call(MASK, seat), rows[at])
		rows[at].resize(size)


## Append zeros, for a seat whose view nobody reads.
func skip(row: PackedFloat32Array, rows: Array) -> void:
	row.resize(row.size() + flat.names.size())
	for at in groups.size():
		rows[at].resize(rows[at].size() + groups[at].size)


## Returns the grids and the lists that they declare.
func _add_sensors(arena: Arena, seat: int) -> Array:
	var declared := []
	var own: Dictionary = arena.rinkside_sensors.get(seat, {})
	var names := own.keys()
	names.sort()  # the order of the scene may differ between seats, and in the real game
	for called: String in names:
		if own[called].size() > 1:
			var message := "Rinkside: %s and %s are both the sensor '%s' of seat %d; set their seats"
			push_error(message % [own[called][0].get_path(), own[called][1].get_path(), called, seat])
		if called in arena.observe(seat):
			push_error("Rinkside: observe() gives '%s', which is also a sensor's name" % called)
		var sensor: Node = own[called][0]
		_sensors[called] = sensor.blank(called)
		if sensor.has_method(&"declaration"):
			declared.append(sensor.declaration().merged({name = called}))
	return declared


func _seen(arena: Arena, seat: int) -> Dictionary:
	var seen := arena.observe(seat).duplicate()
	var own: Dictionary = arena.rinkside_sensors.get(seat, {})
	for called in _sensors:
		seen.merge(own[called][-1].read(called) if called in own else _sensors[called])
	for called in _inputs:
		seen[called] = arena.rinkside_inputs.held_flags(seat, _inputs[called])
	return seen


func _is_own(declared: Dictionary) -> bool:
	return declared.role in ["", role]


static func _write_grid(grid: Group, cells: Variant, row: Variant) -> void:
	var before: int = row.size()
	if not grid.holds_bytes:
		Layout.flatten(cells, row)
	elif cells is Image or cells is PackedByteArray:
		row.append_array(cells.get_data() if cells is Image else cells)
	if row.size() - before != grid.size:
		var message := "Rinkside: observe() gives %d %s as '%s', but %d × %d cells of %s take %d"
		var given := [row.size() - before, "bytes" if grid.holds_bytes else "numbers", grid.name]
		push_error(message % (given + [grid.shape[1], grid.shape[0], grid.fields, grid.size]))


static func _write_entities(list: Group, entities: Variant, row: PackedFloat32Array) -> void:
	if entities is not Array:
		push_error("Rinkside: observe() must give '%s' as an array of dictionaries" % list.name)
		return
	if entities.size() > list.shape[0]:
		var message := "Rinkside: observe() gives %d '%s', but add_entities() allows %d"
		push_error(message % [entities.size(), list.name, list.shape[0]])
	for entity: Dictionary in entities:
		row.append(1)
		list.layout.write(entity, row)


func _write_mask(mask: Dictionary, row: PackedByteArray) -> void:
	var named := 0
	for field in actions:
		var flags: Variant = mask.get(field.name) if field.whole else null
		if flags != null and flags.size() == _choices(field):
			named += 1
		else:
			flags = null
		for choice in _choices(field):
			row.append(1 if flags == null or flags[choice] else 0)
	if named != mask.size():
		var message := "Rinkside: action_mask() gives %s, but must give branches a flag a choice"
		push_error(message % mask)


static func _choices(field: Dictionary) -> int:
	return int(field.high - field.low) + 1 if field.whole else 0


class Group:
	var name: String
	var kind: Kind
	var shape: Array  # of one seat's records
	var fields: PackedStringArray
	var layout: Layout  # of one entity
	var size: int  # one seat's values
	var holds_bytes := false

	func _init(
		called: String, of: Kind, records: Array, names: PackedStringArray, entity: Layout = null
	) -> void:
		name = called
		kind = of
		shape = records
		fields = names
		layout = entity
		size = fields.size()
		for side: int in shape:
			size *= side

	func new_row() -> Variant:
		if holds_bytes:
			return PackedByteArray()
		return PackedFloat32Array()
