"""The zip archives that office documents and e-books are."""

import io
import re
from typing import Any
from zipfile import ZipFile

import lxml.etree

from agency.errors import SourceError

MAX_UNPACKED_MEGABYTES = 400
MAX_XML_MEGABYTES = 100
LOCKED = "it is password-protected, or in an old format. Save it again without a password, as"
MARKUP = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")
SOURCES_BOOKMARK = "_AgencySources"
"""On the heading of a piece's own source list, in Word."""
STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"


def open_package(data: bytes, suffix: str) -> ZipFile:
    import xlrd

    # Office wraps a protected document in the container of its old formats, which is what "xls" means here.
    if data and xlrd.inspect_format(content=data) == "xls":
        raise SourceError(f"{LOCKED} {suffix}.")
    package = ZipFile(io.BytesIO(data))
    parts = package.infolist()
    markup = [part for part in parts if part.filename.lower().endswith(MARKUP)]
    for group, limit in ((parts, MAX_UNPACKED_MEGABYTES), (markup, MAX_XML_MEGABYTES)):
        if sum(part.file_size for part in group) > limit * 1024 * 1024:
            raise SourceError(f"it unpacks to more than {limit} MB. Split it into smaller files.")
    manifest = "META-INF/manifest.xml"
    if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
        raise SourceError(f"{LOCKED} {suffix}.")
    return package


def part_of(package: ZipFile, name: str) -> Any:
    parser = lxml.etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return lxml.etree.fromstring(package.read(name), parser)


def attribute(element: Any, name: str) -> str:
    """In whatever namespace, since Strict files have their own."""
    pairs = element.items() if element is not None else ()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), "")


def is_on(flag: Any) -> bool:
    return flag is not None and attribute(flag, "val") not in ("0", "false", "off")


def as_transitional(package: ZipFile) -> io.BytesIO:
    """A copy with the usual namespaces in place of a Strict file's, which most libraries do not know."""
    with ZipFile(data := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            part = package.read(name)
            if name == "[Content_Types].xml":
                # A template differs only in this.
                part = part.replace(b"ml.template.main", b"ml.document.main")
            copy.writestr(name, STRICT.sub(TRANSITIONAL, part) if name.endswith(MARKUP) else part)
    return data
