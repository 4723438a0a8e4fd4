"""The Editor checks each sentence, reads the whole, fits its length and answers questions."""

from agents.editor.review import edit

__all__ = ["edit"]
