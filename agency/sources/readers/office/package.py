"""The zip archives that office documents and e-books are."""

import io
import re
from zipfile import ZipFile

import lxml.etree

from agency.errors import SourceError
from agency.sources.blocks import Element, clean
from agency.sources.dates import iso_date
from agency.sources.limits import MAX_UNPACKED_BYTES, MAX_XML_BYTES, megabytes

# Office wraps a protected document in the container of its old formats.
OLE_MARK = b"\xd0\xcf\x11\xe0"
LOCKED = "it is password-protected, or in an old format. Save it again without a password, as"
PROPERTIES = "docProps/core.xml"
MARKUP = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")
STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# The libraries that write such files leave their template's date and title in them.
FROM_TEMPLATE = ("2013-12-23", "2013-01-27", "Word Document", "PowerPoint Presentation")


def open_package(data: bytes, suffix: str) -> ZipFile:
    if data.startswith(OLE_MARK):
        raise SourceError(f"{LOCKED} {suffix}.")
    package = ZipFile(io.BytesIO(data))
    parts = package.infolist()
    markup = [part for part in parts if part.filename.lower().endswith(MARKUP)]
    for group, limit in ((parts, MAX_UNPACKED_BYTES), (markup, MAX_XML_BYTES)):
        if sum(part.file_size for part in group) > limit:
            raise SourceError(f"it unpacks to more than {megabytes(limit)}. Split it into smaller files.")
    manifest = "META-INF/manifest.xml"
    if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
        raise SourceError(f"{LOCKED} {suffix}.")
    return package


def part_of(package: ZipFile, name: str) -> Element:
    parser = lxml.etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return lxml.etree.fromstring(package.read(name), parser)


def attribute(element: Element, name: str) -> str:
    """In whatever namespace, since Strict files have their own."""
    pairs = element.items() if element is not None else ()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), "")


def is_on(flag: Element) -> bool:
    return flag is not None and attribute(flag, "val") not in ("0", "false", "off")


def as_transitional(package: ZipFile) -> io.BytesIO:
    """A copy with the usual namespaces in place of a Strict file's, which most libraries do not know."""
    with ZipFile(data := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            part = package.read(name)
            copy.writestr(name, STRICT.sub(TRANSITIONAL, part) if name.endswith(MARKUP) else part)
    return data


def title_and_date(package: ZipFile, name: str = PROPERTIES) -> tuple[str, str]:
    """The date is that of the last change: a file made from a template keeps the template's first date."""
    if name not in package.namelist():
        return "", ""
    about = part_of(package, name)
    stated = [clean(about.findtext(f".//{{*}}{field}") or "") for field in ("title", "date", "modified")]
    title, date, modified = ("" if value.partition("T")[0] in FROM_TEMPLATE else value for value in stated)
    return title, iso_date(date or modified)
