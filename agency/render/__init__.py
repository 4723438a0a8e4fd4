"""Turns a piece into Markdown, HTML, DOCX or JSON, and reads a user's edits back."""
