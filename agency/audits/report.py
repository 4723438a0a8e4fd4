"""An audit as a page or a sheet for the client. Neither shows a path, a file's name or a private address."""

import csv
import io
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from agency.audits.findings import Audit
from agency.render.as_csv import FORMULA_OPENINGS
from agents.excerpts import trail_of
from agents.ports import Passage

COLUMNS = ("fact", "page", "address", "sentence", "proposed", "source says", "source", "source date")


def place_of(passage: Passage) -> str:
    return ", ".join([passage.title or "Your documents", *trail_of(passage)[-1:]])


def to_html(audit: Audit) -> str:
    source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(source).render(audit=audit, place_of=place_of)


def to_csv(audit: Audit) -> str:
    rows = (
        (str(number), m.title, m.url, m.sentence, m.proposal, fact.now, place_of(fact.passage), fact.date)
        for number, fact in enumerate(audit.facts, 1)
        for m in fact.mentions
    )
    guarded = ([f"'{cell}" if cell.startswith(FORMULA_OPENINGS) else cell for cell in row] for row in rows)
    csv.writer(sheet := io.StringIO()).writerows([COLUMNS, *guarded])
    # Without the byte order mark, Excel misreads every accent.
    return f"\ufeff{sheet.getvalue()}"


WRITERS = {".html": to_html, ".csv": to_csv}
