"""What a handshake declares for one role."""

from dataclasses import replace

import numpy as np

from rinkside_envs.game import Players
from rinkside_proto.errors import UserError
from rinkside_proto.table import Channel, GameInfo, Kind


class Declaration:
    """The channels and commands that are the role's own or everyone's, without the role's name."""

    def __init__(self, info: GameInfo, role: str) -> None:
        self._info, self._role = info, role
        self.title = f"the role {role} of {info.name}" if role else info.name
        self._declared = {
            name: channel for channel in info.channels if (name := self._own(channel.name))
        }
        self.channels = [replace(channel, name=name) for name, channel in self._declared.items()]
        named = [(self._own(field.name), field) for field in info.commands]
        self.commands = [replace(field, name=name) for name, field in named if name]
        self.columns = [column for column, (name, _) in enumerate(named) if name]  # of commands
        for kind, all_names in (("channel", info.channels), ("action", info.commands)):
            names = [name for each in all_names if (name := self._own(each.name))]
            for name in {name for name in names if names.count(name) > 1}:
                raise UserError(f"{self.title} has the {kind} {name!r}, and so has every role")
        if not self.commands:
            raise UserError(f"{self.title} has no action")
        self._rows = np.cumsum(info.role_of == role) - 1  # of each seat, in a channel of its own

    def of_kind(self, kind: Kind, axes: str) -> list[Channel]:
        channels = [channel for channel in self.channels if channel.kind == kind]
        for channel in channels:
            if not self.is_per_seat(channel) or len(channel.shape) != len(axes.split()):
                raise UserError(
                    f"the channel {self.full_name(channel.name)!r} should have the shape [{axes}]"
                )
        return channels

    def is_per_seat(self, channel: Channel) -> bool:
        shared = self.full_name(channel.name) == channel.name
        return channel.shape[:1] == (self._info.seats if shared else self._rows[-1] + 1,)

    def full_name(self, channel: str) -> str:
        """As the board has it."""
        return self._declared[channel].name

    def rows(self, channel: str, players: Players) -> tuple[np.ndarray, np.ndarray]:
        """The index of these players' records in a channel."""
        shared = self.full_name(channel) == channel
        return players if shared else (players.slots, self._rows[players.seats])

    def _own(self, name: str) -> str:
        """Empty for another role's."""
        role, slash, rest = name.partition("/")
        return rest * (role == self._role) if slash and role in self._info.roles else name
