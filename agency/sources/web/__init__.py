"""Web search and fetch. Each request goes through the caller's journal on its own."""

from agency.sources.web.finder import Found, Web
from agency.sources.web.outcomes import Remember
from agency.sources.web.rate_limit import RateLimit
from agency.sources.web.sites import site_of

__all__ = ["Found", "RateLimit", "Remember", "Web", "site_of"]
