"""Checks every row of a batch, and only then gives the new ones their threads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from agency.batches.sheet import ADDED, Row, RowError, mistake, read_rows
from agency.briefs.orders import take_order
from agency.errors import AgencyError, InputError
from agency.models.catalog import default_model
from agency.models.lineup import falls_back, is_embedded, preview_notice, require_ready
from agency.options import OPTIONS, OptionError, Options, blaming
from agency.runs.calls import threadless
from agency.runs.creation import create, require_new_id, require_somewhere_to_write
from agency.runs.delivery import require_writable
from agency.runs.estimates import estimate
from agency.runs.job import STDOUT, Job, Order
from agency.runs.library import NoUsableSource
from agency.runs.readiness import amended, check_budget, require_runnable
from agency.runs.session import Session
from agency.sources.given import StrPath, is_url
from agency.sources.index.searching import Index
from agency.store.threads import Record

MISTAKES_SHOWN = 20


def admit(session: Session, path: Path, defaults: Options, *, queue: bool) -> dict[str, Row]:
    """The rows by thread, with the defaults filled in."""
    threads, folder = session.store.ledger.threads, _folder(defaults.get("out"))
    given = {name: value for name, value in defaults.items() if value is not None and name != "out"}
    typed, mistakes = read_rows(path, session.watcher)
    inherited = {row.number for row in typed if threads.with_batch_key(row.former_key)}
    typed = [replace(row, key=row.former_key) if row.number in inherited else row for row in typed]
    mistakes = [each for each in mistakes if not (each.row in inherited and each.column in ADDED)]
    rows = [replace(row, options=cast(Options, {**given, **row.options})) for row in typed]
    orders: dict[str, Order] = {}
    with session.open_index() as index:
        checker = _Checker(session, index, folder, queue=queue)
        for row, cells in zip(rows, typed, strict=True):
            try:
                if order := checker.check(row):
                    orders[row.key] = order
            except OptionError as error:
                # What is wrong with a flag or a setting is wrong for every row, and is said once.
                in_row = error.option in ("topic", "thread", *cells.options)
                mistakes.append(
                    mistake(path, row.number, error.option, error) if in_row else RowError(0, str(error))
                )
    _refuse(mistakes)
    if known := len(rows) - len(orders):
        session.watcher.note(f"Rows that have a thread already, and keep its brief: {known} of {len(rows)}.")
    if orders:
        _say_what_is_ahead(session, list(orders.values()), queue=queue)
    # Rows that name their thread go first, so that no counted id can take the name.
    for row in sorted((row for row in rows if row.key in orders), key=lambda row: row.thread is None):
        _create(session, row, orders[row.key])
    return {record.id: row for row in rows if (record := threads.with_batch_key(row.key))}


def job_for(session: Session, record: Record, row: Row) -> Job:
    """The thread's job, with the model and the limits that its row and the flags give now."""
    options = row.options
    with blaming("model"):
        job = amended(session, record, model=options.get("model"), force=bool(options.get("force")))
    job = replace(
        job,
        max_cost=options.get("max_cost", job.max_cost),
        max_tokens=options.get("max_tokens", job.max_tokens),
        strict=bool(options.get("strict", job.strict)),
    )
    check_budget(job, session.settings)
    return job


class _Checker:
    def __init__(self, session: Session, index: Index, folder: Path, *, queue: bool) -> None:
        self._session, self._index, self._folder, self._queue = session, index, folder, queue
        self._files: dict[str, int] = {}
        self._ids: dict[str, int] = {}
        self._read: dict[tuple[Path, ...], set[str]] = {}

    def check(self, row: Row) -> Order | None:
        """The order of a new row. Raises `OptionError`."""
        session, options = self._session, row.options.copy()
        with blaming("thread"):
            if row.thread and (twin := self._ids.setdefault(row.thread, row.number)) != row.number:
                raise InputError(f"Row {twin} has the same id. Give each its own.")
        with blaming("out"):
            if out := options.get("out"):
                options["out"] = self._file(out, row.number)
        if record := session.store.ledger.threads.with_batch_key(row.key):
            if record.status != "done":
                if options.get("model"):
                    self._require_a_chosen_model(row)
                self._require_models(job_for(session, record, row), record)
            return None
        order = take_order(row.topic, options, session.settings)
        order = replace(order, job=(job := replace(order.job, folder=str(self._folder))))
        if self._take_over(row, order):
            return self.check(row)
        self._require_a_chosen_model(row)
        with blaming("out"):
            require_somewhere_to_write(session, job)
        with blaming("thread"):
            require_new_id(session, row.thread)
        self._require_models(job)
        with blaming("sources"):
            # Pages are fetched only when the thread runs.
            if job.sources and not any(map(is_url, job.sources)) and not self._digests(job.sources):
                raise NoUsableSource
        return order

    def _take_over(self, row: Row, order: Order) -> bool:
        """Give the row the thread that it got when its file was at another path, if there is one."""
        threads = self._session.store.ledger.threads
        for record in threads.with_batch_prefix(row.key.split()[0]):
            if _asked_for(threads.first_input(record.id)["brief"]) != _asked_for(order.state["brief"]):
                continue
            if record.job.get("client", "") == order.job.client and self._has_sources(record, order.job):
                places = {name: getattr(order.job, name) for name in ("sources", "folder", "out")}
                job = record.job if record.job.get("gathered") else record.job | places
                threads.update(record.id, batch_key=row.key, job=job)
                return True
        return False

    def _has_sources(self, record: Record, job: Job) -> bool:
        """The same ones, or ones that have moved. Another folder's `docs` may hold other documents."""
        then = record.job.get("sources", [])
        if then == job.sources:
            return True
        if len(then) != len(job.sources) or any(
            is_url(s) or Path(s).exists() for s in {*then} - {*job.sources}
        ):
            return False
        entries = self._session.store.ledger.documents.entries(record.id)
        held = {entry["digest"] for entry, named in entries if named and not is_url(entry["source"])}
        return not held or 2 * len(held & self._digests(job.sources)) > len(held)

    def _file(self, out: StrPath, number: int) -> Path:
        path = self._folder / Path(out).expanduser()
        # Some disks ignore case.
        if (twin := self._files.setdefault(str(path.resolve()).casefold(), number)) != number:
            raise InputError(f"Row {twin} writes to the same file. Give each its own.")
        return path

    def _require_models(self, job: Job, record: Record | None = None) -> None:
        with blaming("model"):
            if record and not self._queue:
                require_runnable(self._session, record, job)
            elif not self._queue:
                require_ready(job.models, self._session.settings)

    def _require_a_chosen_model(self, row: Row) -> None:
        """That this machine has no key says nothing of the workers."""
        if self._queue and falls_back(self._session.settings, row.options.get("model")):
            raise OptionError(
                "model",
                f"There is no key here to choose a model by. Name the workers' model, as in --model "
                f"{default_model('strong')}, or --model {default_model('embedded')} for the embedded one.",
            )

    def _digests(self, sources: Sequence[str]) -> set[str]:
        if (paths := tuple(Path(each) for each in sources if not is_url(each))) not in self._read:
            self._read[paths] = {entry.digest for entry in self._index.read([*paths], self._session.watcher)}
        return self._read[paths]


def _asked_for(brief: Mapping[str, Any]) -> dict[str, Any]:
    options = {name: brief[name] for name in OPTIONS if name in brief}
    return {**options, "format": brief["format"]["name"], "voice": brief["voice"]["guide"]}


def _folder(out: StrPath | None) -> Path:
    folder = Path(out or ".").expanduser().absolute()
    if out == STDOUT or not folder.is_dir():
        raise InputError(
            f"For a batch, --out is the folder for the pieces, and there is no folder {out}. Create it first."
        )
    require_writable(folder)
    return folder


def _refuse(mistakes: Sequence[RowError]) -> None:
    if lines := [each.text for each in sorted(dict.fromkeys(mistakes), key=lambda each: each.row)]:
        more = [f"…and {len(lines) - MISTAKES_SHOWN} more."] if len(lines) > MISTAKES_SHOWN else []
        raise InputError("\n".join(["Nothing was started. Mend these:", *lines[:MISTAKES_SHOWN], *more]))


def _say_what_is_ahead(session: Session, orders: Sequence[Order], *, queue: bool) -> None:
    for model in {model for order in orders for model in order.job.models.values() if is_embedded(model)}:
        session.watcher.note(preview_notice(model))
    try:
        with threadless(session, orders[0].job.models) as asked:
            outlook = estimate(
                [(order.state, order.job.models) for order in orders], asked.caller, session.settings
            )
    except AgencyError as error:
        if not queue:
            raise
        session.watcher.note(f"There is no estimate, and only the workers need a key. {error}")
        return
    session.watcher.note(outlook.line)
    for warning in outlook.warnings:
        session.watcher.warn(warning)


def _create(session: Session, row: Row, order: Order) -> None:
    try:
        session.store.unlock(create(session, order, row.thread, status="queued", batch_key=row.key))
    except InputError:
        # Another run of the same file may have got there first.
        if session.store.ledger.threads.with_batch_key(row.key) is None:
            raise
