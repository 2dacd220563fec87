extends SceneTree
## Writes res://bot.tres again in each of the forms that Godot may give it.


func _init() -> void:
	var policy: Resource = load("res://bot.tres").duplicate()
	policy.resource_name = "a bot"
	policy.set_meta("note", "after the policy")
	ResourceSaver.save(policy, "res://saved.tres")
	ResourceSaver.set_uid("res://saved.tres", ResourceUID.create_id())
	ResourceSaver.save(policy, "res://binary.res")

	# What an exported game loads, and what RinksideArena.cs makes of it.
	var text := var_to_str(load("res://binary.res").get_meta("_rinkside"))
	FileAccess.open("res://var_to_str.txt", FileAccess.WRITE).store_string(text)

	policy.set_meta("_rinkside", _typed(policy.get_meta("_rinkside")))
	ResourceSaver.save(policy, "res://typed.tres")
	quit()


func _typed(value: Variant) -> Variant:
	if value is Dictionary:
		var entries: Dictionary[StringName, Variant] = {}
		for key: String in value:
			entries[StringName(key)] = _typed(value[key])
		return entries
	if value is Array and value:
		if value[0] is Vector4:
			return PackedVector4Array(value)
		return Array(value.map(_typed), typeof(value[0]), "", null)
	return value
