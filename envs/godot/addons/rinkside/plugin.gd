@tool
extends EditorPlugin
## Adds the autoload that hosts the game for a trainer, and the setting that names its scene.

const Autoload := preload("autoload.gd")


func _enter_tree() -> void:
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
