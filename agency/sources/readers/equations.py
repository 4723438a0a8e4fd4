"""An equation on one line, from MathML or from Office's own markup."""

import re

from agency.sources.blocks import Element

# What stands between the parts of a fraction, a power and the like.
JOINTS = {
    **dict.fromkeys(("mfrac", "f"), "/"),
    **dict.fromkeys(("msup", "mover", "sSup", "limUpp"), "^"),
    **dict.fromkeys(("msub", "munder", "sSub", "limLow"), "_"),
    **dict.fromkeys(("msubsup", "munderover", "sSubSup"), "_^"),
}
SEPARATORS = {"mtable": "; ", "m": "; ", "eqArr": "; ", "mtr": ", ", "mr": ", ", "func": " "}


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def linear(element: Element) -> str:
    name = local_name(element)
    if name.startswith("annotation") or name == "del":
        return ""
    parts = [linear(child) for child in element if not local_name(child).endswith("Pr")]
    if name == "f" and _sign(element, "type", "") == "noBar":
        return " choose ".join(parts)
    if name in JOINTS:
        following = element.getnext()
        is_followed = following is not None and "".join(following.itertext())[:1].isalnum()
        return (
            "".join(a + _group(b) for a, b in zip(["", *JOINTS[name]], parts, strict=False))
            + " " * is_followed
        )
    if name in ("msqrt", "mroot", "rad"):
        root = parts.pop({"mroot": -1, "rad": 0}[name]) if name != "msqrt" and len(parts) > 1 else ""
        return f"{_group(''.join(parts))}^(1/{root})" if root else f"√{_group(''.join(parts))}"
    if name == "nary":
        limits = "".join(a + _group(b) for a, b in zip("_^", parts[:-1], strict=False) if b)
        return f"{_sign(element, 'chr', '∫')}{limits} {''.join(parts[-1:])}"
    if name in ("d", "mfenced"):
        return _sign(element, "begChr", "(") + ", ".join(parts) + _sign(element, "endChr", ")")
    return SEPARATORS.get(name, "").join(parts) if parts else str(element.text or "")


def _group(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|[a-z]{3,}|.|\([^()]*\)", text) else f"({text})"


def _sign(element: Element, name: str, usual: str) -> str:
    return str(next(iter(element.xpath(f"*[1]/*[local-name()='{name}']/@*")), usual))
