"""Puts a piece's pictures on a site, each once."""

from dataclasses import replace

from agency.crashpoints import crash_point
from agency.render.as_html import to_fragment
from agency.render.edition import Edition
from agency.render.images import Picture, file_name
from agency.runs.job import Job
from agency.runs.pictures import update_pictures, warn_of_gaps
from agency.runs.session import Session
from agency.sites.site import CannotUpload, Site
from agents.text.words import counted


def with_uploads(session: Session, thread: str, edition: Edition, site: Site) -> str:
    """The HTML for the site. A gap stands for each picture that it will not take."""
    record, ledger = session.record(thread), session.store.ledger
    update_pictures(session, record, edition.piece)
    edition = replace(edition, pictures=ledger.documents.pictures(thread))
    known, new, refusals = dict(Job(**record.job).uploads), set[str](), set[str]()

    def remember(key: str, address: str) -> None:
        known[key] = address
        ledger.threads.update(thread, job={**record.job, "uploads": known})

    def upload(picture: Picture, alt: str) -> str:
        name = file_name(picture.data)
        if known.get(key := f"{site.address} {name}"):
            return known[key]
        # An upload that was begun may have arrived, though its answer never did.
        if not (address := site.find_upload(name) if key in known else ""):
            remember(key, "")
            try:
                address = site.upload(picture.data, name, alt)
            except CannotUpload as error:
                refusals.add(str(error))
                return ""
            crash_point("after-upload")
        remember(key, address)
        new.add(address)
        return address

    html = to_fragment(edition.for_readers, upload)
    warn_of_gaps(session, edition, linked=("https://", "http://"))
    for refusal in sorted(refusals):
        session.watcher.warn(f"The draft shows a gap in place of a picture. {refusal}")
    if new:
        session.watcher.warn(
            f"Uploaded {counted(len(new), 'picture')}. An upload is public at once, even from a draft."
        )
    return html
