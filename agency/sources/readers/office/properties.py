"""The title and the date that an office document or an e-book states."""

from zipfile import ZipFile

from agency.office.package import part_of
from agency.sources.blocks import clean
from agency.sources.dates import iso_date

PROPERTIES = "docProps/core.xml"
# The libraries that write such files leave their template's date and title in them.
FROM_TEMPLATE = ("2013-12-23", "2013-01-27", "Word Document", "PowerPoint Presentation")


def title_and_date(package: ZipFile, name: str = PROPERTIES) -> tuple[str, str]:
    """The date is that of the last change: a file made from a template keeps the template's first date."""
    if name not in package.namelist():
        return "", ""
    about = part_of(package, name)
    stated = [clean(about.findtext(f".//{{*}}{field}") or "") for field in ("title", "date", "modified")]
    title, date, modified = ("" if value.partition("T")[0] in FROM_TEMPLATE else value for value in stated)
    return title, iso_date(date or modified)
