"""The Researcher finds out what there is to write from, and reads it."""

from agents.researcher.reading import research

__all__ = ["research"]
