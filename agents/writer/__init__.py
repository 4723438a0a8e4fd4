"""The Writer drafts a chapter in one call."""
