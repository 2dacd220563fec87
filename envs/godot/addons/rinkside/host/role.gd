extends RefCounted
## The seats of one role, and how what they see and earn is laid out in its channels.

const Arena := preload("../arena.gd")
const Layout := preload("../layout.gd")
const Observer := preload("../observer.gd")

var seats: PackedInt32Array
var observer: Observer
var earned: Layout
var first_id: int  # that of its observations; its rewards and then its groups follow
var columns: PackedInt32Array  # of each of its actions in a seat's command


func _init(arena: Arena, role: String, id: int) -> void:
	seats = range(arena.seats).filter(func(seat: int) -> bool: return arena.role_of(seat) == role)
	observer = Observer.new(arena, seats[0])
	earned = Layout.new("reward", arena.reward(seats[0]))
	first_id = id
	columns = observer.actions.map(arena.action_fields.find)


## The id after its last.
func next_id() -> int:
	return first_id + 2 + observer.groups.size()


## The name of one of its channels.
func channel(called: String) -> String:
	return observer.role + "/" + called if observer.role else called
