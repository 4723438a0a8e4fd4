"""E-books: their chapters in the order of reading."""

import posixpath
import re
from urllib.parse import unquote

from agency.encoding import decode
from agency.errors import SourceError
from agency.office.package import open_package, part_of
from agency.sources.blocks import Contents, TextBlock
from agency.sources.readers.hidden_text import parse, seen
from agency.sources.readers.markup import flat, read_blocks
from agency.sources.readers.office.properties import title_and_date

ENCRYPTION = "META-INF/encryption.xml"
# Chapters are XHTML. To an HTML parser, <title/> would open a title that holds the whole chapter.
SELF_CLOSED = re.compile(r"<(a|div|p|script|span|style|td|title)\b([^<>]{0,500})/>")


def read_epub(data: bytes) -> Contents:
    package = open_package(data, ".epub")
    names = set(package.namelist())
    index = part_of(package, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = part_of(package, index)
    files = {item.get("id"): unquote(item.get("href")) for item in book.iter("{*}item")}
    ciphers = part_of(package, ENCRYPTION).iter("{*}CipherReference") if ENCRYPTION in names else ()
    locked = {unquote(cipher.get("URI")) for cipher in ciphers}
    blocks: list[TextBlock] = []
    plain: list[str] = []
    missing = []
    for href in dict.fromkeys(files[item.get("idref")] for item in book.iter("{*}itemref")):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(index), href))
        if name in locked:
            raise SourceError("it is copy-protected (DRM). Ask for a copy without it.")
        if name not in names:
            missing.append(f"its chapter {href!r} is missing from the file. Export or download it again.")
            continue
        body = seen(parse(SELF_CLOSED.sub(r"<\1\2></\1>", decode(package.read(name)))))
        blocks += read_blocks(body, web=True)
        plain += map(flat, body.xpath(".//p[not(.//a)]"))
    title, date = title_and_date(package, index)
    return Contents(title, blocks, date, warnings=missing[:3], plain=[" ".join(plain)])
