"""Where evidence comes from: file readers, the index, and web search and fetch."""
