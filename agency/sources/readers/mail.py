"""A saved e-mail: who wrote to whom, and the message."""

from email import message_from_bytes, policy
from typing import cast

from agency.encoding import decode
from agency.errors import SourceError
from agency.sources.blocks import Block, Contents, clean
from agency.sources.readers.hidden_text import parse, seen
from agency.sources.readers.markup import read_blocks
from agency.sources.readers.plain import read_notes


def read_mail(data: bytes) -> Contents:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if not any(name in message for name in ("from", "subject", "content-type")):
        raise SourceError("it has no e-mail headers. If it is plain text, save it as .txt.")

    def header(name: str) -> str:
        return clean(str(message.get(name, "")).encode(errors="replace").decode())

    blocks = [Block(header("subject"), "heading", 0)]
    if people := [f"{name}: {header(name)}" for name in ("From", "To") if header(name)]:
        blocks.append(Block("; ".join(people), "row"))
    if body := message.get_body(("html", "plain")):
        stated = body.get_content().encode(errors="replace") if body.get_content_charset() else None
        text = decode(stated or cast(bytes, body.get_payload(decode=True)))
        is_html = body.get_content_subtype() == "html"
        blocks += read_blocks(seen(parse(text))) if is_html else read_notes(text).blocks
    attached = [
        clean(part.get_filename() or part.get_content_type())
        for part in message.walk()
        if part.is_attachment()
        or part.get_content_type() == "message/rfc822"
        or (part.get_filename() and part.get_content_maintype() != "image")
    ]
    warnings = [f"its attachments were not read ({', '.join(attached)}). Save them, and name them too."]
    sent = getattr(message.get("date"), "datetime", None)
    date = sent.date().isoformat() if sent else ""
    return Contents(header("subject"), blocks, date, warnings=warnings if attached else [])
