@tool
extends RefCounted
## Gives an exported policy to the bot of the scene that is being edited.

const Arena := preload("../arena.gd")
const Bot := preload("../bot.gd")


## The scene's first arena, or null.
static func edited_arena() -> Node:
	var root := EditorInterface.get_edited_scene_root()
	if root:
		for node: Node in [root] + root.find_children("*"):
			if node is Arena:
				return node
	return null


## Adds a bot if the arena has none. One undo takes it all back.
static func install(arena: Node, path: String) -> void:
	EditorInterface.get_resource_filesystem().update_file(path)
	var policy := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	var bots := arena.get_children().filter(func(node: Node) -> bool: return node is Bot)
	var bot: Node = bots[0] if bots else _new_bot()
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Put the bot into the scene", UndoRedo.MERGE_DISABLE, arena)
	if not bots:
		history.add_do_method(arena, &"add_child", bot, true)
		history.add_do_property(bot, &"owner", EditorInterface.get_edited_scene_root())
		history.add_do_reference(bot)
		history.add_undo_method(arena, &"remove_child", bot)
	history.add_do_property(bot, &"policy", policy)
	history.add_undo_property(bot, &"policy", bot.policy)
	history.commit_action()
	EditorInterface.edit_node(bot)


static func _new_bot() -> Node:
	var bot := Node.new()
	bot.name = "RinksideBot"
	bot.set_script(Bot)
	return bot
