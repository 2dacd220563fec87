extends RefCounted
## Tells `VisibleOnScreenNotifier` and `VisibleOnScreenEnabler` nodes what is on the screen.
##
## The renderer does that in the real game. A trainer draws nothing, so bullets that leave the screen
## would never be freed, and enemies that enter it would never wake.

const MODES := [Node.PROCESS_MODE_INHERIT, Node.PROCESS_MODE_ALWAYS, Node.PROCESS_MODE_WHEN_PAUSED]

var _shown: Dictionary[int, bool] = {}  # by each notifier's instance id


func watch(tree: SceneTree) -> void:
	tree.node_added.connect(_on_node_added)


func update() -> void:
	for id: int in _shown.keys():
		var notifier: Node = instance_from_id(id)
		if not (notifier and notifier.is_inside_tree()):
			_shown.erase(id)
		elif _is_shown(notifier) != _shown[id]:
			_shown[id] = not _shown[id]
			_tell(notifier, _shown[id])


func _on_node_added(node: Node) -> void:
	if node is VisibleOnScreenNotifier2D or node is VisibleOnScreenNotifier3D:
		_shown[node.get_instance_id()] = false


static func _tell(notifier: Node, shown: bool) -> void:
	notifier.emit_signal(&"screen_entered" if shown else &"screen_exited")
	if notifier is VisibleOnScreenEnabler2D or notifier is VisibleOnScreenEnabler3D:
		var target := notifier.get_node_or_null(notifier.enable_node_path)
		if target:
			target.process_mode = MODES[notifier.enable_mode] if shown else Node.PROCESS_MODE_DISABLED


static func _is_shown(notifier: Node) -> bool:
	if not notifier.is_visible_in_tree():
		return false
	if notifier is VisibleOnScreenNotifier2D:
		var on_screen: Rect2 = notifier.get_global_transform_with_canvas() * notifier.rect
		return on_screen.intersects(notifier.get_viewport_rect(), true)
	var camera := notifier.get_viewport().get_camera_3d()
	if not camera:
		return false
	var box: AABB = notifier.global_transform * notifier.aabb
	for plane in camera.get_frustum():
		if plane.is_point_over(box.get_support(-plane.normal)):
			return false
	return true
