extends RefCounted
## Finds the lines of the game's scripts that use what all copies in a process have in common.

const USES: PackedStringArray = [
	r"\b(get_nodes_in_group|get_first_node_in_group|get_node_count_in_group)\b",
	r"\b(call|set|notify)_group(_flags)?\b",
	r"^static var\b",
	r"current_scene\b|\bchange_scene_to_|get_tree\(\)\.(root|paused)\b|/root/",
	r"\bEngine\.time_scale\b|\bInput\.(action_press|parse_input_event)\b",
]


## The names of the game's own.
static func autoloads() -> PackedStringArray:
	var names := PackedStringArray()
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with("autoload/") and setting.name != "autoload/Rinkside":
			names.append(setting.name.trim_prefix("autoload/"))
	return names


static func is_addon(path: String) -> bool:
	return path.begins_with((new().get_script() as Script).resource_path.get_base_dir().get_base_dir())


## As "FILE:LINE: CODE", in the scripts that are loaded.
static func find() -> PackedStringArray:
	var uses := USES.duplicate()
	for called in autoloads():
		uses.append(r"(?<![\w.$/])%s\." % called)
	var pattern := RegEx.create_from_string("|".join(uses))
	var found := PackedStringArray()
	for path in _loaded_scripts("res://"):
		var lines: PackedStringArray = load(path).source_code.split("\n")
		for at in lines.size():
			var code := lines[at].get_slice("#", 0).strip_edges()
			if pattern.search(code):
				found.append("%s:%d: %s" % [path, at + 1, code])
	if OS.has_feature("template") or OS.has_feature("dotnet"):
		found.append("(the scripts of an export, and those in C#, cannot be searched)")
	return found


static func _loaded_scripts(folder: String) -> PackedStringArray:
	var paths := PackedStringArray()
	for entry in ResourceLoader.list_directory(folder):
		var path := folder.path_join(entry)
		if is_addon(path):
			continue
		if entry.ends_with("/"):
			paths.append_array(_loaded_scripts(path))
		elif entry.ends_with(".gd") and ResourceLoader.has_cached(path):
			paths.append(path)
	return paths
