"""publish."""

COMMANDS = ()
