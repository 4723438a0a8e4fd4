"""The piece as data. `parse` reads Markdown, `align` finds what changed, and `apply` makes the change."""
