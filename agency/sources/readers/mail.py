"""A saved e-mail: who wrote to whom, the message, and the earlier messages that it carries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from email import message_from_bytes, policy
from typing import cast

from agency.encoding import decode
from agency.errors import SourceError
from agency.sources.blocks import Contents, TextBlock, clean
from agency.sources.readers.hidden_text import parse, seen
from agency.sources.readers.markup import quoted, read_blocks
from agency.sources.readers.plain import read_notes

# The headers that a mail program writes above a message that it forwards or answers.
EARLIER = re.compile(
    r"[-_ ]*(?:[\w ]{5,40}-+ )?(?:From|Von|De|Van|Da|Fra|Från|От) ?: \"?(?P<name>[^<\[\"\n:]+?)\"?"
    r"(?=\s*[<\[\n]| \w+ ?:)(?=[^@]{0,300}@|(?:[^:]{1,200}:){3})"
)


def read_mail(data: bytes) -> Contents:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if not any(name in message for name in ("from", "subject", "content-type")):
        raise SourceError("it has no e-mail headers. If it is plain text, save it as .txt.")
    header = {name: clean(str(message.get(name, ""))) for name in ("Subject", "From", "To")}
    blocks = [TextBlock(header["Subject"], "heading", 0)]
    if people := [f"{name}: {header[name]}" for name in ("From", "To") if header[name]]:
        blocks.append(TextBlock("; ".join(people), "row"))
    if body := message.get_body(("html", "plain")):
        text = decode(cast(bytes, body.get_payload(decode=True)), body.get_content_charset())
        if body.get_content_subtype() == "html":
            tree = seen(parse(text))
            for quote in tree.iter("blockquote"):
                quote.set("type", "cite")
            said = read_blocks(tree)
        else:
            said = read_notes(text).blocks
        blocks += _with_writers(said, header["From"].partition(" <")[0].strip('"'))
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
    return Contents(header["Subject"], blocks, date, warnings=warnings if attached else [])


def _with_writers(blocks: Sequence[TextBlock], sender: str) -> Iterator[TextBlock]:
    """All that follows an earlier message's headers is its writer's, as far as the same quotation goes."""
    writers: dict[str, str] = {}
    for index, block in enumerate(blocks):
        if found := EARLIER.match("\n".join(each.text[:300] for each in blocks[index : index + 5])):
            writers[block.place] = found["name"].strip()
        if block.place in writers:
            yield quoted(block, writers[block.place])
        else:
            yield block if block.place else replace(block, speaker=sender)
