"""Making an existing post a finished thread."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from agency.api.search import Sources
from agency.audits.pages import Page, page_at, page_in, page_of_html, sites_of
from agency.briefs.client_file import Client, load_client
from agency.briefs.orders import MOST_TOPIC_CHARACTERS, take_order
from agency.errors import InputError, SourceError
from agency.options import Options
from agency.render.syntax import plain_text
from agency.revisions.rereading import note_baseline
from agency.runs.creation import create, require_new_id, require_somewhere_to_write
from agency.runs.delivery import digest_of
from agency.runs.pictures import keep_imported_pictures
from agency.runs.readiness import require_runnable
from agency.runs.session import ThreadId, open_session
from agency.runs.starting import start
from agency.runs.views import Thread
from agency.runs.watching import Stop, Watcher
from agency.settings import Settings
from agency.sources.given import StrPath, is_url, located
from agency.sources.web.finder import Web
from agents.checks.addresses import addresses
from agents.piece.markdown import piece_markdown
from agents.piece.walk import is_written, length
from agents.state import AgencyState
from agents.text.language import detect_language

MOST_WORDS = 20_000


def import_post(
    post: StrPath,
    *,
    client: StrPath | None = None,
    sources: Sources | None = None,
    thread: ThreadId | None = None,
    out: StrPath | None = None,
    model: str | None = None,
    wait: bool = False,
    detach: bool = False,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Thread:
    """A file or an address becomes a finished thread. Its sentences are checked, and none is changed."""
    with open_session(watcher, stop) as session:
        settings, ledger = session.settings, session.store.ledger
        require_new_id(session, None if thread is None else str(thread))
        page = _read(located(post)[0], load_client(client, settings) if client else Client(), settings)
        options = Options(client=client, sources=sources, out=out, model=model, force=force, web=False)
        topic = plain_text(page.title)[:MOST_TOPIC_CHARACTERS] or "An imported post"
        order = take_order(topic, options | Options(format="blog", citations="none"), settings)
        job = replace(order.job, notices=[], front_matter=bool(page.piece["front_matter"]))
        require_runnable(session, None, job, detach=detach)
        require_somewhere_to_write(session, job)
        with ledger.transaction():
            id_ = create(session, replace(order, state=_finished(order.state, page), job=job), thread)
            # It has never been held against any source, so to `stale` they are all new.
            note_baseline(ledger, id_, {"documents": [], "lines": []})
            if url := page.source if is_url(page.source) else page.url:
                published = {url: {"imported": "0"}}
                ledger.threads.update(id_, job={**session.record(id_).job, "published": published})
            if not is_url(page.source):
                keep_imported_pictures(session, id_, page.piece, Path(page.source).parent)
            if any(map(Path(page.source).is_relative_to, job.sources)) and not is_url(page.source):
                # A file that counts as the thread's own is no evidence for it.
                ledger.files.add(id_, page.source, digest_of(Path(page.source).read_bytes()))
        return start(session, id_, wait=wait, detach=detach)


def _read(post: str, client: Client, settings: Settings) -> Page:
    if not (is_url(post) or Path(post).is_file()):
        raise InputError("Name one post to import: a file or an address.")
    try:
        page = _fetched(post, client, settings) if is_url(post) else page_in(Path(post))
    except SourceError as error:
        raise InputError(str(error)) from error
    if not is_written(page.piece):
        raise InputError(
            f"{page.source} has no text to import. If it needs JavaScript, save it from a browser."
        )
    if length(page.piece) > MOST_WORDS:
        raise InputError(f"{page.source} is over {MOST_WORDS:,} words. Import it in parts.")
    return page


def _fetched(url: str, client: Client, settings: Settings) -> Page:
    """A site's API gives the post alone, with none of the page around it."""
    for site in sites_of(client, settings):
        hosts = {urlsplit(each).netloc.lower().removeprefix("www.") for each in (url, site.address)}
        if len(hosts) == 1 and (post := site.post_at(url)):
            return page_of_html(post.url, post.title, post.html)
    return page_at(url, Web(settings), url)


def _finished(state: AgencyState, page: Page) -> AgencyState:
    brief, words = state["brief"], length(page.piece)
    # A link that the user did not give fails the checks, and would be lost in any rewrite.
    links = dict.fromkeys(addresses(piece_markdown(page.piece)))
    return {
        **state,
        "instructions": [f"Keep the post's links: {' '.join(links)}"] if links else [],
        "brief": {
            **brief,
            "words": words,
            "language": detect_language(piece_markdown(page.piece), brief["language"] or "en"),
            "format": {**brief["format"], "fields": [], "call_to_action": False},
        },
        "stage": "final",
        "target": words,
        "piece": page.piece,
        "next_action": "planner" if brief["voice"]["unread"] else "editor",
    }
