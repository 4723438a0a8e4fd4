"""Web search and fetch. Each request goes through the caller's journal on its own."""
