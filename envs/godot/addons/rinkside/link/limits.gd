extends RefCounted
## The link's version, sizes and deadlines.

const VERSION := 1
const TOKEN_VARIABLE := "RINKSIDE_TOKEN"

const MAX_MATCHES := 16_384
const MAX_CLIENTS := 16
const MAX_WHOLE_NUMBER := (1 << 24) - 1
const FLOAT_MAX := (2.0 - 2.0 ** -23) * 2.0 ** 127  # GDScript rounds the decimal form upwards

const NETWORK_DATAGRAM_BYTES := 1_200
## Less than the link allows: Godot cannot raise a socket's buffer past macOS's cap of 9,216.
const LOOPBACK_DATAGRAM_BYTES := 9_000
const PART_HEADER_BYTES := 64
const WINDOW_BYTES := 64_000
const MAX_UPDATE := 1 << 53
const MAX_PARTS := 65_536
const MAX_RECEIPT_PARTS := 128
const MAX_TRIES := 200
const MAX_REASON_LENGTH := 250

const FIRST_PROBE_SECONDS := 0.002
const LAST_PROBE_SECONDS := 0.25
const HEARTBEAT_SECONDS := 0.5
const SILENCE_SECONDS := 5.0
const COOKIE_SECONDS := 10.0


static func is_loopback(ip: String) -> bool:
	return ip.begins_with("127.") or ip in ["::1", "0:0:0:0:0:0:0:1"]
