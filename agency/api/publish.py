"""Sending a finished piece to a site as a draft."""

import secrets
import shlex
from dataclasses import dataclass, replace

from agency.audits.republishing import imported_from, republish
from agency.briefs.client_file import sites_of
from agency.crashpoints import crash_point
from agency.errors import AgencyError, InputError
from agency.render.edition import Edition
from agency.render.slugs import slug
from agency.revisions.staleness import stale_by_local_sources
from agency.revisions.turns import take_in_edits
from agency.runs.edited import warn_of_edits
from agency.runs.job import Job
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import edition_at, state_at
from agency.runs.uploads import with_uploads
from agency.runs.watching import Watcher
from agency.settings import Settings
from agency.sites.credentials import site_for
from agency.sites.posts import Article, Post, fingerprint
from agency.sites.site import Site
from agency.store.threads import Record
from agents.text.words import counted
from agents.translator.orders import left_lines


@dataclass(frozen=True)
class Published:
    thread: str
    site: str
    """Its address."""
    id: str
    status: str
    """The site's word for it: "draft", unless a post that was already live was updated by force."""
    edit_url: str
    created: bool
    """False if the thread's earlier post was updated."""
    staged: bool = False
    """The change to an imported post waits at `edit_url` for a person to approve it."""


def publish(
    thread: ThreadId,
    to: str,
    *,
    force: bool = False,
    allow_stale: bool = False,
    watcher: Watcher | None = None,
) -> Published:
    """Send the piece to "wordpress" or "ghost" as a draft, or update the draft that it has there.

    `force` replaces the text of a post that is live or was edited on the site. No status is ever changed.
    `allow_stale` sends a piece although its local sources have changed under it.
    """
    with open_session(watcher) as session:
        record = take_in_edits(session, session.own(thread))
        if session.original_of(record) and (left := left_lines(state_at(session, record))):
            raise AgencyError(
                f"“{left[0]['original']}” is not translated yet, so nothing was sent.\n"
                f"Translate it in the file, or try again with: agency refresh --thread {record.id} --model M"
            )
        if record.step and not allow_stale and (stale := stale_by_local_sources(session, record)):
            raise AgencyError(
                f"The sources have changed under {counted(len(stale), 'sentence')}, such as "
                f"“{stale[0].text}”, so nothing was sent.\nUpdate the piece with: agency refresh --thread "
                f"{record.id}\nOr add --allow-stale to send it as it is."
            )
        article = _article(edition_at(session, record), record.id)
        site = _site(to, Job(**record.job), record.created_at, session.settings)
        if not imported_from(record):
            return _send_draft(session, record, site, article, force=force)
        live, (url, staged) = republish(session, record, site, force=force)
        return Published(record.id, site.address, live.id, live.status, url, False, staged)


def _send_draft(session: Session, record: Record, site: Site, article: Article, *, force: bool) -> Published:
    def remember(**facts: str) -> None:
        job = session.record(record.id).job
        published = {**job.get("published", {}), site.address: {**facts, "to": site.name.lower()}}
        session.store.ledger.threads.update(record.id, job={**job, "published": published})

    warn_of_edits(session, record, "this draft")
    known = Job(**record.job).published.get(site.address, {})
    post = site.read(known["id"]) if "id" in known else None
    post = post or (site.find(known["mark"]) if "mark" in known else None)
    change = _change_to(post, known) if post else ""
    if post and change and not force:
        raise AgencyError(
            f"The post {change}, so it is left alone: {site.edit_url(post)}\n"
            "Add --force to replace its text. Its status and its address stay as they are."
        )
    article = replace(article, html=with_uploads(session, record.id, edition_at(session, record), site))
    theirs = post.search_title if post else None
    is_ours = theirs in (None, "", known.get("search_title"), known.get("sending_search_title"))
    if not is_ours and (change or "search_title" in known):
        # One that an editor wrote on the site stays, even with `force`.
        article, theirs = replace(article, search_title=None), ""
    # Recorded first, so that after a kill the post is found, and is not taken for someone's edit.
    sending = {
        "sending": fingerprint(article),
        "search_title": theirs or "",
        "sending_search_title": article.search_title or "",
    }
    if post:
        remember(id=post.id, **({} if change else {"version": post.version}), **sending)
        sent = site.update(
            post, replace(article, slug="") if change or post.title == article.title else article
        )
    else:
        remember(mark=(mark := known.get("mark") or f"agency-{secrets.token_hex(6)}"), **sending)
        sent = site.create(article, mark)
    crash_point("after-publish")
    ours = "" if article.search_title is None else sent.search_title or ""
    remember(id=sent.id, version=sent.version, search_title=ours)
    if article.search_title and sent.search_title is None:
        session.watcher.note("The search title was left out. WordPress needs Yoast SEO 27.7 or later for it.")
    if "id" in known and not post:
        session.watcher.warn("The earlier draft was deleted on the site, so this is a new one.")
    return Published(record.id, site.address, sent.id, sent.status, site.edit_url(sent), created=not post)


def _site(to: str, job: Job, created_at: float, settings: Settings) -> Site:
    own_names = sites_of(job.client_file, created_at, settings) if job.client_file else {}
    if own_names is None:
        raise InputError(
            f"The file of the client {job.client} is gone, so its sites are unknown. Put it back, or run "
            f"agency client add {shlex.quote(job.client_file)} and name them under [publish]."
        )
    return site_for(to, settings, own_names)


def _article(edition: Edition, thread: str) -> Article:
    if edition.draft:
        raise InputError(f"Thread {thread} is not finished. Finish it with: agency resume --thread {thread}")
    if edition.keeps_lines:
        raise InputError(
            f"Thread {thread} is social posts, not a page. For a scheduler: "
            f"agency export --thread {thread} --out posts.csv"
        )
    title, search_title = edition.title, edition.fields.get("search_title", "")
    return Article(title, search_title, slug(title), edition.description, html="")


def _change_to(post: Post, known: dict[str, str]) -> str:
    """What has happened to it since it was last sent, if anything has."""
    if post.status != "draft":
        return f"is no longer a draft (its status is “{post.status}”)"
    is_ours = post.version == known.get("version") or fingerprint(post) == known.get("sending")
    return "" if is_ours else "was edited on the site"
