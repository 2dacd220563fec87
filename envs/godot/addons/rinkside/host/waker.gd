extends RefCounted
## Sends a socket one byte now and then, because `PacketPeerUDP.wait()` has no timeout.

const INTERVAL_MILLISECONDS := 4
const LOOPBACKS := {"0.0.0.0": "127.0.0.1", "::": "::1"}

var _thread := Thread.new()
var _running := true


func _init(ip: String, port: int) -> void:
	_thread.start(_run.bind(LOOPBACKS.get(ip, ip), port))


func stop() -> void:
	_running = false
	if _thread.is_started():
		_thread.wait_to_finish()


func _run(ip: String, port: int) -> void:
	var socket := PacketPeerUDP.new()
	socket.bind(0, ip)
	socket.set_dest_address(ip, port)
	while _running:
		OS.delay_msec(INTERVAL_MILLISECONDS)
		socket.put_packet([0])
