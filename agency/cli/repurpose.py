"""repurpose."""

COMMANDS = ()
