"""Sending a finished piece to a site as a draft."""

import secrets
from dataclasses import dataclass, replace

from agency.briefs.client_file import load_client
from agency.crashpoints import crash_point
from agency.errors import AgencyError, InputError
from agency.render.as_html import to_fragment
from agency.render.edition import Edition
from agency.render.slugs import slug
from agency.revisions.publishing import ready_to_publish
from agency.runs.edited import warn_of_edits
from agency.runs.job import Job
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import edition_at
from agency.runs.watching import Watcher
from agency.sites.credentials import site_for
from agency.sites.site import Article, Post, wording_of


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
        record = ready_to_publish(session, session.own(thread), allow_stale=allow_stale)
        job, article = Job(**record.job), _article(edition_at(session, record), record.id)
        own_names = load_client(job.client_file, session.settings).publish if job.client_file else {}
        site = site_for(to, session.settings, own_names)
        warn_of_edits(session, record, "this draft")

        def remember(**facts: str) -> None:
            published = {**job.published, site.address: facts}
            session.store.ledger.threads.update(record.id, job={**record.job, "published": published})

        known = job.published.get(site.address, {})
        post = site.read(known["id"]) if "id" in known else None
        if not post and "mark" in known:
            post = site.find(known["mark"])
        change = _change_to(post, known) if post else ""
        if post and change and not force:
            raise AgencyError(
                f"The post {change}, so it is left alone: {site.edit_url(post)}\n"
                "Add --force to replace its text. Its status and its address stay as they are."
            )
        # Recorded first, so that after a kill the post is found, and is not taken for someone's edit.
        if post:
            keeps_slug = change or post.title == article.title
            unchanged = {} if change else {"version": post.version}
            remember(id=post.id, **unchanged, sending=wording_of(article))
            sent = site.update(post, replace(article, slug="") if keeps_slug else article)
        else:
            mark = known.get("mark") or f"agency-{secrets.token_hex(6)}"
            remember(mark=mark, sending=wording_of(article))
            sent = site.create(article, mark)
        crash_point("after-publish")
        remember(id=sent.id, version=sent.version)
        if "id" in known and not post:
            session.watcher.warn("The earlier draft was deleted on the site, so this is a new one.")
        return Published(record.id, site.address, sent.id, sent.status, site.edit_url(sent), created=not post)


def _article(edition: Edition, thread: str) -> Article:
    if edition.draft:
        raise InputError(f"Thread {thread} is not finished. Finish it with: agency resume --thread {thread}")
    if edition.keeps_lines:
        raise InputError(
            f"Thread {thread} is social posts, not a page. For a scheduler: "
            f"agency export --thread {thread} --out posts.csv"
        )
    title, search_title = edition.title, edition.fields.get("search_title", "")
    return Article(title, search_title, slug(title), edition.description, to_fragment(edition))


def _change_to(post: Post, known: dict[str, str]) -> str:
    """What has happened to it since it was last sent, if anything has."""
    if post.status != "draft":
        return f"is no longer a draft (its status is “{post.status}”)"
    is_ours = post.version == known.get("version") or wording_of(post) == known.get("sending")
    return "" if is_ours else "was edited on the site"
