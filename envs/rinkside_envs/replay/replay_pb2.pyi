from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReplayFile(_message.Message):
    __slots__ = ("magic", "format", "match")
    MAGIC_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    magic: str
    format: int
    match: bytes
    def __init__(self, magic: _Optional[str] = ..., format: _Optional[int] = ..., match: _Optional[bytes] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("game", "rules_version", "seed", "names", "ticks", "commands", "snapshots")
    GAME_FIELD_NUMBER: _ClassVar[int]
    RULES_VERSION_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    game: str
    rules_version: int
    seed: int
    names: _containers.RepeatedScalarFieldContainer[str]
    ticks: _containers.RepeatedScalarFieldContainer[int]
    commands: bytes
    snapshots: _containers.RepeatedCompositeFieldContainer[Snapshot]
    def __init__(self, game: _Optional[str] = ..., rules_version: _Optional[int] = ..., seed: _Optional[int] = ..., names: _Optional[_Iterable[str]] = ..., ticks: _Optional[_Iterable[int]] = ..., commands: _Optional[bytes] = ..., snapshots: _Optional[_Iterable[_Union[Snapshot, _Mapping]]] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("tick", "arrays")
    class ArraysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    TICK_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    tick: int
    arrays: _containers.ScalarMap[str, bytes]
    def __init__(self, tick: _Optional[int] = ..., arrays: _Optional[_Mapping[str, bytes]] = ...) -> None: ...
