"""An audit as a page or a sheet for the client. Neither shows a path, a file's name or a private address."""

from agency.audits.findings import Audit
from agency.render.as_csv import sheet
from agency.render.as_html import templates
from agents.excerpts import trail_of
from agents.ports import Passage

COLUMNS = ("fact", "page", "address", "sentence", "proposed", "source says", "source", "source date")


def place_of(passage: Passage) -> str:
    return ", ".join([passage.title or "Your documents", *trail_of(passage)[-1:]])


def to_html(audit: Audit) -> str:
    return templates().get_template("audit.html").render(audit=audit, place_of=place_of)


def to_csv(audit: Audit) -> str:
    rows = (
        (str(number), m.title, m.url, m.sentence, m.proposal, fact.now, place_of(fact.passage), fact.date)
        for number, fact in enumerate(audit.facts, 1)
        for m in fact.mentions
    )
    return sheet([COLUMNS, *rows])


WRITERS = {".html": to_html, ".csv": to_csv}
