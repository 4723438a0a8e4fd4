"""A piece as a Word document, and a reviewed document as edits and comments."""
