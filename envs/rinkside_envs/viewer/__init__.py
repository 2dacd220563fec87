"""Shows matches, in a window or as a GIF. Importing it without pygame-ce raises a UserError."""

import importlib.util
import os

from rinkside_proto.errors import UserError

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

if importlib.util.find_spec("pygame") is None:
    raise UserError("showing a game needs pygame-ce: pip install 'rinkside[viewer]'")
