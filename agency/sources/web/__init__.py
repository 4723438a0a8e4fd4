"""Web search and fetch. Each request goes through the caller's journal on its own."""

from agency.sources.web.finder import Found, Web
from agency.sources.web.outcomes import Remember

__all__ = ["Found", "Remember", "Web"]
