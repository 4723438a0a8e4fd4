"""Web search and fetch. Each request goes through the caller's journal on its own."""

from agency.sources.web.finder import Found, Web
from agency.sources.web.outcomes import Remember
from agency.sources.web.sites import site_of
from agency.sources.web.turns import Turns

__all__ = ["Found", "Remember", "Turns", "Web", "site_of"]
