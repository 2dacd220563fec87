from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CustomVector(_message.Message):
    __slots__ = ("id", "values", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: int
    values: _containers.RepeatedScalarFieldContainer[float]
    data: bytes
    def __init__(self, id: _Optional[int] = ..., values: _Optional[_Iterable[float]] = ..., data: _Optional[bytes] = ...) -> None: ...

class PackedVector(_message.Message):
    __slots__ = ("id", "values", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: int
    values: bytes
    data: bytes
    def __init__(self, id: _Optional[int] = ..., values: _Optional[bytes] = ..., data: _Optional[bytes] = ...) -> None: ...

class Update(_message.Message):
    __slots__ = ("welcome", "vectors")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    vectors: _containers.RepeatedCompositeFieldContainer[CustomVector]
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., vectors: _Optional[_Iterable[_Union[CustomVector, _Mapping]]] = ...) -> None: ...

class PackedUpdate(_message.Message):
    __slots__ = ("welcome", "vectors")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    vectors: _containers.RepeatedCompositeFieldContainer[PackedVector]
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., vectors: _Optional[_Iterable[_Union[PackedVector, _Mapping]]] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("game", "matches", "realtime", "seats", "datagram_bytes")
    GAME_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    REALTIME_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    DATAGRAM_BYTES_FIELD_NUMBER: _ClassVar[int]
    game: Game
    matches: int
    realtime: bool
    seats: _containers.RepeatedScalarFieldContainer[int]
    datagram_bytes: int
    def __init__(self, game: _Optional[_Union[Game, _Mapping]] = ..., matches: _Optional[int] = ..., realtime: _Optional[bool] = ..., seats: _Optional[_Iterable[int]] = ..., datagram_bytes: _Optional[int] = ...) -> None: ...

class Game(_message.Message):
    __slots__ = ("name", "rules_version", "tick_rate", "decision_ticks", "seats", "bots", "channels", "commands", "options", "teams", "roles")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RULES_VERSION_FIELD_NUMBER: _ClassVar[int]
    TICK_RATE_FIELD_NUMBER: _ClassVar[int]
    DECISION_TICKS_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    name: str
    rules_version: int
    tick_rate: float
    decision_ticks: int
    seats: int
    bots: _containers.RepeatedScalarFieldContainer[str]
    channels: _containers.RepeatedCompositeFieldContainer[Channel]
    commands: _containers.RepeatedCompositeFieldContainer[Field]
    options: _containers.RepeatedCompositeFieldContainer[Field]
    teams: _containers.RepeatedScalarFieldContainer[int]
    roles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., rules_version: _Optional[int] = ..., tick_rate: _Optional[float] = ..., decision_ticks: _Optional[int] = ..., seats: _Optional[int] = ..., bots: _Optional[_Iterable[str]] = ..., channels: _Optional[_Iterable[_Union[Channel, _Mapping]]] = ..., commands: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., options: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., teams: _Optional[_Iterable[int]] = ..., roles: _Optional[_Iterable[str]] = ...) -> None: ...

class Channel(_message.Message):
    __slots__ = ("id", "name", "fields", "shape", "threshold", "cell_id", "kind", "holds_bytes")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE: _ClassVar[Channel.Kind]
        GRID: _ClassVar[Channel.Kind]
        ENTITIES: _ClassVar[Channel.Kind]
        MASK: _ClassVar[Channel.Kind]
        VECTOR: _ClassVar[Channel.Kind]
        PLACES: _ClassVar[Channel.Kind]
    STATE: Channel.Kind
    GRID: Channel.Kind
    ENTITIES: Channel.Kind
    MASK: Channel.Kind
    VECTOR: Channel.Kind
    PLACES: Channel.Kind
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    CELL_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    HOLDS_BYTES_FIELD_NUMBER: _ClassVar[int]
    id: int
    name: str
    fields: _containers.RepeatedCompositeFieldContainer[Field]
    shape: _containers.RepeatedScalarFieldContainer[int]
    threshold: float
    cell_id: int
    kind: Channel.Kind
    holds_bytes: bool
    def __init__(self, id: _Optional[int] = ..., name: _Optional[str] = ..., fields: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., shape: _Optional[_Iterable[int]] = ..., threshold: _Optional[float] = ..., cell_id: _Optional[int] = ..., kind: _Optional[_Union[Channel.Kind, str]] = ..., holds_bytes: _Optional[bool] = ...) -> None: ...

class Field(_message.Message):
    __slots__ = ("name", "low", "high", "whole", "default")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    name: str
    low: float
    high: float
    whole: bool
    default: float
    def __init__(self, name: _Optional[str] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., whole: _Optional[bool] = ..., default: _Optional[float] = ...) -> None: ...

class Datagram(_message.Message):
    __slots__ = ("connection", "ack", "hello", "challenge", "join", "part", "probe", "receipt", "heartbeat", "bye")
    CONNECTION_FIELD_NUMBER: _ClassVar[int]
    ACK_FIELD_NUMBER: _ClassVar[int]
    HELLO_FIELD_NUMBER: _ClassVar[int]
    CHALLENGE_FIELD_NUMBER: _ClassVar[int]
    JOIN_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    PROBE_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    BYE_FIELD_NUMBER: _ClassVar[int]
    connection: int
    ack: int
    hello: Hello
    challenge: Challenge
    join: Join
    part: Part
    probe: Probe
    receipt: Receipt
    heartbeat: Heartbeat
    bye: Bye
    def __init__(self, connection: _Optional[int] = ..., ack: _Optional[int] = ..., hello: _Optional[_Union[Hello, _Mapping]] = ..., challenge: _Optional[_Union[Challenge, _Mapping]] = ..., join: _Optional[_Union[Join, _Mapping]] = ..., part: _Optional[_Union[Part, _Mapping]] = ..., probe: _Optional[_Union[Probe, _Mapping]] = ..., receipt: _Optional[_Union[Receipt, _Mapping]] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ..., bye: _Optional[_Union[Bye, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("version", "padding")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PADDING_FIELD_NUMBER: _ClassVar[int]
    version: int
    padding: bytes
    def __init__(self, version: _Optional[int] = ..., padding: _Optional[bytes] = ...) -> None: ...

class Challenge(_message.Message):
    __slots__ = ("version", "cookie")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    COOKIE_FIELD_NUMBER: _ClassVar[int]
    version: int
    cookie: bytes
    def __init__(self, version: _Optional[int] = ..., cookie: _Optional[bytes] = ...) -> None: ...

class Join(_message.Message):
    __slots__ = ("cookie", "proof", "seats", "datagram_bytes", "whole_team")
    COOKIE_FIELD_NUMBER: _ClassVar[int]
    PROOF_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    DATAGRAM_BYTES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_TEAM_FIELD_NUMBER: _ClassVar[int]
    cookie: bytes
    proof: bytes
    seats: int
    datagram_bytes: int
    whole_team: bool
    def __init__(self, cookie: _Optional[bytes] = ..., proof: _Optional[bytes] = ..., seats: _Optional[int] = ..., datagram_bytes: _Optional[int] = ..., whole_team: _Optional[bool] = ...) -> None: ...

class Part(_message.Message):
    __slots__ = ("update", "count", "index", "round", "data")
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    update: int
    count: int
    index: int
    round: int
    data: bytes
    def __init__(self, update: _Optional[int] = ..., count: _Optional[int] = ..., index: _Optional[int] = ..., round: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class Probe(_message.Message):
    __slots__ = ("update", "count", "round")
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    update: int
    count: int
    round: int
    def __init__(self, update: _Optional[int] = ..., count: _Optional[int] = ..., round: _Optional[int] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ("round", "missing")
    ROUND_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    round: int
    missing: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, round: _Optional[int] = ..., missing: _Optional[_Iterable[int]] = ...) -> None: ...

class Heartbeat(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Bye(_message.Message):
    __slots__ = ("cause", "reason")
    class Cause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        LEFT: _ClassVar[Bye.Cause]
        REFUSED: _ClassVar[Bye.Cause]
        FAULT: _ClassVar[Bye.Cause]
        FULL: _ClassVar[Bye.Cause]
    LEFT: Bye.Cause
    REFUSED: Bye.Cause
    FAULT: Bye.Cause
    FULL: Bye.Cause
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    cause: Bye.Cause
    reason: str
    def __init__(self, cause: _Optional[_Union[Bye.Cause, str]] = ..., reason: _Optional[str] = ...) -> None: ...
