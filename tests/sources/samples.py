"""Small documents for the tests, built in memory."""

import io
import re
import textwrap
import zipfile

from agency.reporter import Reporter
from agency.sources.documents import from_contents
from agency.sources.files import read_contents
from agency.sources.index.searching import Index
from agency.sources.raw_tables import raw_table

BEES = (
    "A colony of honey bees keeps its brood near 35 degrees through the summer. Workers fan the entrance "
    "when the hive grows too warm, and they carry in water that cools the comb as it dries. In winter they "
    "draw together around the queen and shiver to make heat."
)
TIDES = (
    "Spring tides come twice a month, when the Sun and the Moon pull along one line. The harbour master "
    "posts their heights a year ahead, so that skippers know when the bar can be crossed. Neap tides fall "
    "between them and barely cover the slipway."
)
SCAN = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
"""A picture that fills a PDF's page."""


class Recorder(Reporter):
    def __init__(self):
        self.warnings = []
        self.steps = []

    def warn(self, message):
        self.warnings.append(message)

    def progress(self, label, done, total):
        self.steps.append((done, total))


def document(path, content, unsettled=False):
    """Saves a file and reads it as the index would."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    reporter = Recorder()
    with Index(None) as index:
        entries = index.read([path], reporter)
        assert ["as laid out" in warning for warning in reporter.warnings] == [True] * unsettled
        return index.document(entries[0])


def tables(content, type_):
    """As they are worked on."""
    read = from_contents(read_contents(content, type_), source="", title="")
    return [raw_table(stored, read.passages[0]) for stored in read.tables]


def texts(document):
    return [passage.text for passage in document.passages]


def _drawn(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET"


def pdf(pages, locked=False):
    """Each page is a list of (x, y, text) in 10-point type, (x, y, text, size) or PDF's own commands."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        stream = "\n".join(line if isinstance(line, str) else _drawn(*line) for line in lines)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, offsets = "%PDF-1.4\n", []
    for number, text in enumerate(objects, 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{text}\nendobj\n"
    key = f"<{'ab' * 32}>"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >> /ID [{key} {key}]"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
        f"trailer\n<< /Size {size} /Root 1 0 R {lock if locked else ''} >>\nstartxref\n{len(body)}\n%%EOF"
    ).encode()


def said(path, content, unsettled=False):
    return " ".join(texts(document(path, content, unsettled)))


def partly(path, content):
    """The text of a file that can be read only in part, and the one warning."""
    path.write_bytes(content)
    reporter = Recorder()
    with Index(None) as index:
        [entry] = index.read([path], reporter)
        [warning] = reporter.warnings
        assert warning.startswith(f"Read only part of {path}: ")
        return " ".join(texts(index.document(entry))), warning


def saved(office_file):
    data = io.BytesIO()
    office_file.save(data)
    return data.getvalue()


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def strict(data):
    """An office file with the namespaces of Strict Open XML."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    usual = re.compile(rb"http://schemas.openxmlformats.org/(?!package)(\w+)/2006/")
    return zipped(
        {n: usual.sub(rb"http://purl.oclc.org/ooxml/\1/", archive.read(n)) for n in archive.namelist()}
    )


def column(text, x=72, y=720, width=80):
    return [(x, y - 12 * number, line) for number, line in enumerate(textwrap.wrap(text, width))]


def open_document(body, styles=""):
    prefixes = {"o": "office", "s": "style", "t": "table", "x": "text"}
    spaces = " ".join(
        f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for p, n in prefixes.items()
    )
    content = f"<o:automatic-styles>{styles}</o:automatic-styles><o:body>{body}</o:body>"
    return zipped({"content.xml": f"<o:document-content {spaces}>{content}</o:document-content>"})
