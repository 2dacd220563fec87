"""The link's version, sizes and deadlines. docs/link.md states each one."""

VERSION = 1

MAX_MATCHES = 16_384
MAX_SEATS = 256
MAX_ROLES = 16
MAX_CLIENTS = 16
MAX_CHANNELS = 64
MAX_FIELDS = 1_024  # of one channel
MAX_DIMENSIONS = 4
MAX_BOTS = 64
MAX_TICK_RATE = 1_000
MAX_DECISION_TICKS = 600
MAX_NAME_LENGTH = 64
MAX_ROLE_LENGTH = 32
MAX_WIDTH = 262_144  # floats in one match's row of one channel
MAX_STATE_FLOATS = 12_000_000  # over all matches and channels
MAX_WHOLE_NUMBER = 2**24 - 1  # floats hold integers exactly up to here

NETWORK_DATAGRAM_BYTES = 1_200  # crosses any network without IP fragmentation
LOOPBACK_DATAGRAM_BYTES = 64_000
PART_HEADER_BYTES = 64  # room for everything in a datagram but the part's data
WINDOW_BYTES = 64_000  # unconfirmed bytes in flight; fits a default socket buffer
MIN_WINDOW_PARTS = 2  # even beyond that: large datagrams use a buffer far better than small ones
MAX_MESSAGE_BYTES = 64 * 2**20
MAX_UPDATE = 2**53  # the highest number of a frame or command
MAX_PARTS = 65_536
MAX_RECEIPT_PARTS = 128  # missing parts that one receipt names
MAX_TRIES = 200  # to get one part through to a peer that keeps asking for it

FIRST_PROBE_SECONDS = 0.002
LOOPBACK_PROBE_SECONDS = 0.02  # little is lost there, and a probe takes the core from a busy peer
LAST_PROBE_SECONDS = 0.25
HEARTBEAT_SECONDS = 0.5
SILENCE_SECONDS = 5.0
SLOW_STEP_FACTOR = 10  # a host may be silent for this many times its longest step
FIRST_STEPS = 3  # before these, a host's pace is unknown
FIRST_STEP_SECONDS = 60.0
STALL_SECONDS = 30.0  # the least wait for a host that keeps the link alive, but does not step
COOKIE_SECONDS = 10.0
FIRST_FRAME_SECONDS = 120.0  # the largest frame crosses a round trip of 100 ms in this time
