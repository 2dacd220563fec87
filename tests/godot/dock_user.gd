@tool
extends EditorPlugin
## Presses the dock's buttons in the real editor, and prints what the dock showed after each.

var shown := {}


func _ready() -> void:
	await get_tree().create_timer(2).timeout
	var dock := EditorInterface.get_base_control().find_child("Rinkside", true, false)
	EditorInterface.open_scene_from_path("res://tests/miner.tscn")
	dock._experiment.select(dock._experiment.item_count - 1)
	await _press(dock, "Check", "without a program")
	EditorInterface.get_editor_settings().set_setting("rinkside/program", OS.get_environment("JOB"))
	await _press(dock, "Check", "check")
	dock._changes.text = "ppo.lrr=1"
	await _press(dock, "Train", "typo")
	dock._changes.text = "stop.seconds=200"
	dock._buttons.Train.pressed.emit()
	while dock._curve._points.size() < 2 and dock._job.is_running():
		await get_tree().process_frame
	await _press(dock, "Stop", "stop")
	await _press(dock, "Use in Scene", "export")
	EditorInterface.save_scene()
	print("shown: ", JSON.stringify(shown))
	get_tree().quit()


func _press(dock: Node, button: String, label: String) -> void:
	assert(not dock._buttons[button].disabled)
	dock._buttons[button].pressed.emit()
	while dock._job.is_running():
		await get_tree().process_frame
	shown[label] = dock._status.text + "\n" + dock._findings.get_parsed_text()
