"""Small documents for the tests, built in memory."""

from agency.reporter import Reporter
from agency.sources.index.searching import Index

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


class Recorder(Reporter):
    def __init__(self):
        self.warnings = []
        self.steps = []

    def warn(self, message):
        self.warnings.append(message)

    def progress(self, label, done, total):
        self.steps.append((done, total))


def document(path, content):
    """Saves a file and reads it as the index would."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    reporter = Recorder()
    with Index(None) as index:
        entries = index.read([path], reporter)
        assert reporter.warnings == []
        return index.document(entries[0])


def texts(document):
    return [passage.text for passage in document.passages]


def pdf(pages, locked=False):
    """Each page is a list of (x, y, text) in 10-point type, or of (x, y, text, size)."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        stream = "\n".join(
            f"BT /F {size[0] if size else 10} Tf {x} {y} Td ({text}) Tj ET" for x, y, text, *size in lines
        )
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
