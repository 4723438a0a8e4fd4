"""The draft as data: its sections, their verdicts, posts and excerpts."""
