"""The engine that runs one thread."""
