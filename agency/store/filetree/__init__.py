"""A LangGraph checkpointer that keeps plain files."""

from agency.store.filetree.saver import FileTreeSaver

__all__ = ["FileTreeSaver"]
