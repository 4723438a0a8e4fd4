"""Holding a site that already exists against its owner's current documents."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agency.api.search import Sources, indexed
from agency.audits.findings import Audit, by_fact, mention
from agency.audits.pages import Page, read_pages
from agency.audits.report import WRITERS
from agency.briefs.client_file import Client, load_client, owner_of
from agency.errors import InputError, ModelError, Paused, Stopped
from agency.models.catalog import cost
from agency.models.lineup import choose_models, is_embedded, require_ready
from agency.models.quota.pacing import spell_duration
from agency.revisions.rechecking import Rechecker
from agency.runs.calls import threadless
from agency.runs.delivery import require_free, write
from agency.runs.session import Session, open_session
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath, located
from agents.piece.markdown import piece_markdown
from agents.ports import Passage
from agents.retrieval import defused
from agents.stale.changes import SourceChanges, client_passages
from agents.stale.rulings import in_batches, request_for
from agents.stale.suspects import Suspect, suspects_in
from agents.text.language import detect_language
from agents.text.words import counted, estimate_tokens

REPLY_TOKENS = 600
"""What a call's reply and reasoning are expected to take."""


def audit(
    pages: Sources = (),
    *,
    client: StrPath | None = None,
    sources: Sources | None = None,
    out: StrPath | None = None,
    model: str | None = None,
    dry_run: bool = False,
    seconds: float | None = None,
    wait: bool = False,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Audit:
    """What the sources contradict in these files, folders and addresses, or else on the client's whole site.

    It returns early, with `pages_left`, at a daily quota or after `seconds`. Calling it again carries on.
    """
    with open_session(watcher, stop) as session:
        settings, ledger = session.settings, session.store.ledger
        owner, named = load_client(client, settings) if client else Client(), located(pages)
        models, id_ = choose_models(settings, model), owner_of(owner.path)
        path = Path(out).expanduser().absolute() if out else None
        _require_enough(named, owner, located(sources), models, path)
        require_ready({"fast": models["fast"]}, settings)
        require_free(ledger, id_, str(path) if path else None, force=force)
        read, unread = read_pages(named, owner, settings, session.watcher)
        reports = set(ledger.files.paths(id_))
        if not (read := [page for page in read if page.source not in reports]):
            raise InputError("There is no page to audit. Name files, a folder, addresses or a sitemap.")
        news = SourceChanges(_evidence(session, read, owner, [*located(sources), *owner.sources]))
        suspects = [(page, suspect) for page in read for suspect in _suspects(page, news)]
        judge = Rechecker(session, id_, models, [suspect for _, suspect in suspects], since=False)
        estimate = _estimate(session, models, len(read), judge.waiting())
        session.watcher.estimated(estimate)
        reason = "" if dry_run else _ask(session, judge, seconds, wait=wait)
        ruled = [(page, each, standing) for page, each in suspects if (standing := judge.standing(each))]
        left = {page.source for page, suspect in suspects if not judge.standing(suspect)}
        unsure = [mention(page, suspect) for page, suspect, standing in ruled if standing.ruling == "unsure"]
        result = Audit(by_fact(ruled), len(read), len(left), unread, unsure, estimate, reason)
        if not path or dry_run:
            return result
        # If the folder cannot be made, the write says why.
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
        write(ledger, id_, path, WRITERS[path.suffix.lower()](result).encode(errors="replace"))
        return replace(result, path=str(path))


def _require_enough(
    pages: Sequence[str], client: Client, sources: Sequence[str], models: dict[str, str], out: Path | None
) -> None:
    if "-" in pages or not (pages or client.site or client.publish):
        raise InputError("Name what to audit: files, a folder, addresses, or a --client that has a site.")
    if not (sources or client.sources or client.facts):
        raise InputError("Name the documents that say what is true now, with --source or --client.")
    if out and out.suffix.lower() not in WRITERS:
        raise InputError(f"--out must end in .html or .csv, not {out.name!r}. For JSON, use --json.")
    if is_embedded(models["fast"]):
        raise InputError("An audit needs a hosted model. Set GROQ_API_KEY or AGENCY_FAST_MODEL.")


def _evidence(
    session: Session, pages: Sequence[Page], client: Client, sources: Sequence[str]
) -> list[Passage]:
    """A page or a piece of ours that only lies in a source folder is no evidence. One that is named is."""
    lines = [*client.facts, client.call_to_action, *client.required]
    passages = client_passages(filter(None, lines), client.path, detect_language(" ".join(lines)))
    if sources:
        written = {path for path, _ in session.store.ledger.files.written()}
        own = ({page.source for page in pages} | written) - set(sources)
        with indexed(sources, session.watcher, cached=False) as (index, entries):
            passages += [p for e in entries if e.source not in own for p in index.document(e).passages]
    if not passages:
        raise InputError("Every source is one of the pages to audit. Name other documents with --source.")
    return defused(passages)


def _suspects(page: Page, news: SourceChanges) -> list[Suspect]:
    language = detect_language(piece_markdown(page.piece)[:2_000])
    itself = {page.source, page.url} - {""}
    return [
        replace(suspect, news=others)
        for suspect in suspects_in(page.piece, {}, news, language, page.date)
        if (others := tuple(p for p in suspect.news if itself.isdisjoint((p.source, p.url))))
    ]


def _estimate(session: Session, models: dict[str, str], pages: int, waiting: Sequence[Suspect]) -> str:
    if not waiting:
        return f"{counted(pages, 'page')}, with nothing new to check: no call is needed."
    requests = [request_for(batch, since=False) for batch in in_batches(waiting)]
    sent = sum(estimate_tokens(each.system + each.prompt([*each.evidence])) for each in requests)
    replies = REPLY_TOKENS * len(requests)
    with threadless(session, models) as model:
        forecast = model.caller.forecast(models["fast"], len(requests), sent + replies)
    price = cost(models["fast"], sent, replies, session.settings)
    return (
        f"{counted(pages, 'page')}, with {counted(len(waiting), 'sentence')} to check: about "
        f"{counted(len(requests), 'call')}, {round(sent + replies, -2):,} tokens, "
        f"{spell_duration(forecast.seconds)} and {'an unknown cost' if price is None else f'${price:.3f}'}. "
        f"{forecast.warning or ''}"
    ).strip()


def _ask(session: Session, judge: Rechecker, seconds: float | None, *, wait: bool) -> str:
    """Returns why it stopped early, if it did."""
    started = time.monotonic()

    def progress(done: int, total: int) -> None:
        session.watcher.progress("Checking sentences", done, total)
        if seconds is not None and 0 < done < total and time.monotonic() > started + seconds:
            raise Stopped("Its time is up.")

    while True:
        try:
            judge.ask(progress)
        except Paused as pause:
            if not (wait and pause.retry_at):
                return str(pause)
            session.watcher.waiting(delay := max(1, pause.retry_at - time.time()), "the day's quota")
            session.stop.sleep(delay)
        except (ModelError, Stopped) as error:
            return str(error)
        else:
            return "The model gave no usable reply for some sentences." if judge.waiting() else ""
