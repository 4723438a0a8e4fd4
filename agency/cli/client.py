"""client add, list, show and remove."""

COMMANDS = ()
