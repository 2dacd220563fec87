extends Node
## Stops a process with several copies as soon as one of them does what would reach the others.
##
## It stands in as the tree's current scene, so that it notices what is done to that.

const SharedLines := preload("shared_lines.gd")

var _time_scale := Engine.time_scale


func guard(scene: PackedScene, presses_inputs: bool) -> void:
	if presses_inputs:
		_trip("add_input() presses keys in all of them at once; steer in act() instead")
	scene_file_path = scene.resource_path
	get_tree().current_scene = self
	child_entered_tree.connect(_trip.bind("a node is added to current_scene").unbind(1))
	tree_exiting.connect(_trip.bind("one of them reloads or changes the scene, or quits"))


## Call it once the copies have connected to what they listen to.
func watch_autoloads() -> void:
	for called in SharedLines.autoloads():
		var autoload := get_tree().root.get_node_or_null(called)
		if autoload and autoload.get_script():
			for declared: Dictionary in autoload.get_script().get_script_signal_list():
				autoload.connect(declared.name, _on_autoload_signal.bind(autoload, declared.name))


func _physics_process(_delta: float) -> void:
	if Engine.time_scale != _time_scale:
		_trip("Engine.time_scale is changed")


func _notification(what: int) -> void:
	if what == NOTIFICATION_PAUSED:
		_trip("the tree is paused")


func _on_autoload_signal(...arguments: Array) -> void:
	var autoload: Node = arguments[-2]
	var listeners := {}
	for connection in autoload.get_signal_connection_list(arguments[-1]):
		var listener: Object = connection.callable.get_object()
		if listener is Script:  # a lambda that uses no `self`
			listeners[connection.callable] = true
		elif listener is Node and listener.is_inside_tree() and listener.get_viewport() is SubViewport:
			listeners[listener] = true
	if listeners.size() > 1:
		_trip("the signal %s.%s reaches all of them" % [autoload.name, arguments[-1]])


func _trip(reason: String) -> void:
	push_error("Rinkside: copies cannot share a process, as %s%s" % [reason, _caller()])


## The innermost line of the game's own scripts that is running, if there is one.
static func _caller() -> String:
	for trace in Engine.capture_script_backtraces():
		for frame in trace.get_frame_count():
			if not SharedLines.is_addon(trace.get_frame_file(frame)):
				return " (%s:%d)" % [trace.get_frame_file(frame), trace.get_frame_line(frame)]
	return ""
