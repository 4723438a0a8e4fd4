"""How a thread is run. Unlike the brief, this may change between one resume and the next."""

from dataclasses import dataclass, field

from agents.state import AgencyState

GRAPH_VERSION = 3
"""Raise it when an earlier release could no longer run a thread that this one has written to."""
STDOUT = "-"


@dataclass(frozen=True)
class Job:
    models: dict[str, str]
    servers: dict[str, dict[str, str]] = field(default_factory=dict)
    """By model, where it was reached when it was chosen."""
    sources: list[str] = field(default_factory=list)
    """Absolute paths and URLs."""
    gathered: bool = False
    """Whether the sources have been read."""
    notices: list[str] = field(default_factory=list)
    """Warnings from before the first step."""
    only_sites: list[str] = field(default_factory=list)
    skip_sites: list[str] = field(default_factory=list)
    """Hosts that a web search keeps to, and leaves out."""
    out: str | None = None
    folder: str = ""
    """Where a file named after the topic goes."""
    on_a_worker: bool = False
    """A worker writes no file: its disk is not the user's."""
    force: bool = False
    """As the latest command gave it."""
    replaces: str = ""
    """The digest of the text that --force may overwrite. A later edit to the file is safe."""
    reviewed_at: int = 0
    """The step that a Word review was held against, if the last turn took one in."""
    front_matter: bool = False
    strict: bool = False
    max_cost: float | None = None
    max_tokens: int | None = None
    guard_urls: bool = False
    """Whether even the URLs among its sources must be public."""
    searched: list[str] = field(default_factory=list)
    """The web services that have answered it."""
    client: str = ""
    client_file: str = ""
    template: str = ""
    """The client's Word template."""
    repurposed_from: str = ""
    """The thread whose piece it is made from."""
    translated_from: str = ""
    """The thread whose piece it is a translation of."""
    published: dict[str, dict[str, str]] = field(default_factory=dict)
    """By site, the draft that it has there."""
    uploads: dict[str, str] = field(default_factory=dict)
    """By a site and a picture's name, its address there. Empty while the upload has no answer."""
    deleting: bool = False
    """Set first, so that what a killed `delete` leaves is never taken for a whole thread."""


@dataclass(frozen=True)
class Order:
    state: AgencyState
    job: Job
    piped: str | None
    """The text of `--source -`."""
