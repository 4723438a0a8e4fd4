"""The Writer drafts, and repairs what the Editor queried."""

from agents.writer.drafting import write

__all__ = ["write"]
