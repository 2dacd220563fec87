extends RefCounted
## The messages of link.proto: each field's number, then its name, its type and any label.
## Text is BYTES, because a host writes text but never reads any.

enum { UINT32, UINT64, FIXED64, DOUBLE, BYTES, UINT32S, FLOATS }
enum { SINGLE, REPEATED, BODY }  # BODY is a member of the datagram's oneof

const MESSAGES := {
	"CustomVector":
	{1: ["id", UINT32, SINGLE], 2: ["values", FLOATS, SINGLE], 3: ["data", BYTES, SINGLE]},
	"Update": {1: ["welcome", "Welcome", SINGLE], 2: ["vectors", "CustomVector", REPEATED]},
	"Welcome":
	{
		1: ["game", "Game", SINGLE],
		2: ["matches", UINT32, SINGLE],
		3: ["realtime", UINT32, SINGLE],
		4: ["seats", UINT32S, SINGLE],
		5: ["datagram_bytes", UINT32, SINGLE],
	},
	"Game":
	{
		1: ["name", BYTES, SINGLE],
		2: ["rules_version", UINT32, SINGLE],
		3: ["tick_rate", DOUBLE, SINGLE],
		4: ["decision_ticks", UINT32, SINGLE],
		5: ["seats", UINT32, SINGLE],
		6: ["bots", BYTES, REPEATED],
		7: ["channels", "Channel", REPEATED],
		8: ["commands", "Field", REPEATED],
		9: ["options", "Field", REPEATED],
		10: ["teams", UINT32S, SINGLE],
		11: ["roles", BYTES, REPEATED],
	},
	"Channel":
	{
		1: ["id", UINT32, SINGLE],
		2: ["name", BYTES, SINGLE],
		3: ["fields", "Field", REPEATED],
		4: ["shape", UINT32S, SINGLE],
		5: ["threshold", DOUBLE, SINGLE],
		6: ["cell_id", UINT32, SINGLE],
		7: ["kind", UINT32, SINGLE],
		8: ["holds_bytes", UINT32, SINGLE],
	},
	"Field":
	{
		1: ["name", BYTES, SINGLE],
		2: ["low", DOUBLE, SINGLE],
		3: ["high", DOUBLE, SINGLE],
		4: ["whole", UINT32, SINGLE],
		5: ["default", DOUBLE, SINGLE],
	},
	"Datagram":
	{
		1: ["connection", FIXED64, SINGLE],
		2: ["ack", UINT64, SINGLE],
		3: ["hello", "Hello", BODY],
		4: ["challenge", "Challenge", BODY],
		5: ["join", "Join", BODY],
		6: ["part", "Part", BODY],
		7: ["probe", "Probe", BODY],
		8: ["receipt", "Receipt", BODY],
		9: ["heartbeat", "Heartbeat", BODY],
		10: ["bye", "Bye", BODY],
	},
	"Hello": {1: ["version", UINT32, SINGLE], 2: ["padding", BYTES, SINGLE]},
	"Challenge": {1: ["version", UINT32, SINGLE], 2: ["cookie", BYTES, SINGLE]},
	"Join":
	{
		1: ["cookie", BYTES, SINGLE],
		2: ["proof", BYTES, SINGLE],
		3: ["seats", UINT32, SINGLE],
		4: ["datagram_bytes", UINT32, SINGLE],
		5: ["whole_team", UINT32, SINGLE],
	},
	"Part":
	{
		1: ["update", UINT64, SINGLE],
		2: ["count", UINT32, SINGLE],
		3: ["index", UINT32, SINGLE],
		4: ["round", UINT64, SINGLE],
		5: ["data", BYTES, SINGLE],
	},
	"Probe":
	{1: ["update", UINT64, SINGLE], 2: ["count", UINT32, SINGLE], 3: ["round", UINT64, SINGLE]},
	"Receipt": {1: ["round", UINT64, SINGLE], 2: ["missing", UINT32S, SINGLE]},
	"Heartbeat": {},
	"Bye": {1: ["cause", UINT32, SINGLE], 2: ["reason", BYTES, SINGLE]},
}
