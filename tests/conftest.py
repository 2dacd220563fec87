"""No test starts Ray itself. It runs `rinkside`, or a script that uses `ray_session`."""

import os

from hypothesis import settings

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # a stray call fails, and starts no Ray of its own
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.pop("RAY_ADDRESS", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
