@tool
extends EditorPlugin
## Adds the autoload that hosts the game for a trainer, the dock, and their settings.

const Autoload := preload("autoload.gd")
const Dock := preload("editor/dock.gd")

var _dock: Dock


func _enter_tree() -> void:
	_add_scene_setting()
	_add_program_setting()
	_dock = Dock.new()
	add_control_to_dock(DOCK_SLOT_RIGHT_BL, _dock)  # beside the inspector, its tab would be out of sight


func _exit_tree() -> void:
	_dock.shut_down()
	remove_control_from_docks(_dock)
	_dock.free()


func _add_program_setting() -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(Dock.PROGRAM_SETTING):
		settings.set_setting(Dock.PROGRAM_SETTING, "rinkside")
	settings.set_initial_value(Dock.PROGRAM_SETTING, "rinkside", false)
	settings.add_property_info(
		{name = Dock.PROGRAM_SETTING, type = TYPE_STRING, hint = PROPERTY_HINT_GLOBAL_FILE}
	)


func _add_scene_setting() -> void:
	var setting := Autoload.SCENE_SETTING
	if not ProjectSettings.has_setting(setting):
		ProjectSettings.set_setting(setting, "")
	ProjectSettings.set_initial_value(setting, "")
	ProjectSettings.set_as_basic(setting, true)
	ProjectSettings.add_property_info(
		{name = setting, type = TYPE_STRING, hint = PROPERTY_HINT_FILE, hint_string = "*.tscn"}
	)


func _enable_plugin() -> void:
	add_autoload_singleton("Rinkside", "autoload.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("Rinkside")
