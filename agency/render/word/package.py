"""Opening a Word file that a user gives: a reviewed document, or a template."""

import zipfile
import zlib
from typing import Any

import docx
from docx.document import Document
from docx.opc.exceptions import OpcError
from docx.oxml.ns import nsmap
from lxml import etree

from agency.errors import InputError, SourceError
from agency.office.package import as_transitional, open_package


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
