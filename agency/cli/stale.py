"""stale and refresh."""

COMMANDS = ()
