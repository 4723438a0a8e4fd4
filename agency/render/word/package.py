"""Opening a Word file that a user gives: a reviewed document, or a template."""

import zipfile
import zlib
from typing import Any

import docx
from docx.document import Document
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from agency.errors import InputError, SourceError
from agency.office.package import as_transitional, open_package
from agency.render.syntax import printable

COMMENT_MARKS = tuple(qn(f"w:comment{name}") for name in ("RangeStart", "RangeEnd", "Reference"))


def opened(data: bytes, name: str = "The file") -> Document:
    try:
        return docx.Document(as_transitional(open_package(data, ".docx")))
    except SourceError as error:
        raise InputError(f"{name} cannot be read: {error}") from error
    except (zipfile.BadZipFile, zlib.error, OpcError, KeyError, ValueError, etree.XMLSyntaxError) as error:
        raise InputError(f"{name} is damaged or not a .docx. Save it from Word as a plain .docx.") from error


def values(element: Any, path: str) -> list[Any]:
    """python-docx knows the prefixes only for the elements that it has a class for."""
    return list(etree._Element.xpath(element, path, namespaces=nsmap))  # type: ignore[arg-type]


def value(element: Any, path: str) -> str:
    """The first, or nothing."""
    return str(next(iter(values(element, path)), ""))


def text_in(element: Any, runs: str = ".//w:t") -> str:
    """A line for each paragraph."""
    lines = ("".join(each.text or "" for each in values(p, runs)) for p in values(element, ".//w:p"))
    return printable("\n".join(lines)).strip()


def parts_of(document: Document, kind: str) -> list[tuple[Any, Any]]:
    """Such as its "comments", each with its XML."""
    parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}")]
    return [(part, parse_xml(part.blob)) for part in parts]
