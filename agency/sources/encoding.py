"""Text from bytes, in whatever encoding an editor or a spreadsheet saved them."""

import codecs
import re
import unicodedata

from agency.errors import SourceError

# The UTF-32 marks come first because the little-endian one starts with UTF-16's.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
WESTERN = ("äöüßé", "àâçéèêëîïôùûüœ", "áéíóúüñªº", "áàâãçéêíóôõúªº", "àèéìíïòóùúüç", "åäæöøé")
ALPHABETS = {
    "cp1252": WESTERN,
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
    "cp1254": ("âçğıİîöşûü",),
    "windows-1252": ("áðéíóúýþæö",),  # Icelandic, which shares its bytes with the commoner Turkish.
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "iso8859-2": ("ąćęłńóśźż", "áčďéěíňóřšťúůýž"),
    "mac-roman": WESTERN,
    "cp850": WESTERN,
}
SYMBOLS = "\xa0\xad€£¥¢©®™°±²³µ·×÷¼½¾§«»¿¡‘’“”„–—…•"
OTHER_SCRIPTS = [
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
    *("cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
]
MISPLACED = re.compile("[a-z][À-ÖØ-ÞŠŽŸŚŤŹ]|[A-Za-z][€£¥¢©°±²³µ¼½¾§¿¡„][a-z]")
SAMPLE_BYTES = 200_000
COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f]")


def decode(data: bytes, declared: str = "") -> str:
    """The text, with `\\n` line ends. `declared` is an encoding that a header or a tag claims."""
    text = data.decode(_encoding(data, declared), errors="replace").rstrip("\x00\x1a")
    text = COLOURS.sub("", text)
    sample = text[:SAMPLE_BYTES]
    if len(CONTROLS.findall(sample)) + sample.count("\ufffd") > len(sample) / 25:
        raise SourceError("it is binary, not text. Save it as UTF-8 text.")
    text = CONTROLS.sub("", re.sub("\r+\n|[\r\x0b\x85\u2028]", "\n", text))
    return unicodedata.normalize("NFC", re.sub("[\f\u2029]", "\n\n", text).replace("\ufeff", ""))


def _encoding(data: bytes, declared: str) -> str:
    for mark, name in MARKS:
        if data.startswith(mark):
            return name
    if wide := _unmarked_utf16(data[:SAMPLE_BYTES]):
        return wide
    if _is_utf8(data):
        return "utf-8"
    return _trusted(data, declared) or _latin(data) or _other_script(data)


def _unmarked_utf16(data: bytes) -> str:
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) < max(2, len(data) / 40) or min(even, odd) > max(even, odd) / 4:
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_utf8(data: bytes) -> bool:
    """A stray byte, as left by a careless paste, should not turn every accent into noise."""
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd")
    return not broken or len(text) - len(text.encode("ascii", errors="ignore")) >= 4 * broken


def _trusted(data: bytes, declared: str) -> str:
    try:
        name = codecs.lookup(declared).name
        # Browsers read these labels as their supersets, and authors rely on it.
        name = {"iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}.get(name, name)
        data.decode(name)
    except (LookupError, ValueError):
        return ""
    return "" if name.startswith(("utf-16", "utf-32")) else name


def _latin(data: bytes) -> str:
    """The code page in which the accents spell one language. Statistics fail on so few letters."""
    runs = re.findall(rb"[\x80-\xff]+", data)[:2000]
    high = b"".join(runs)
    inside_words = len(re.findall(rb"[a-z][\x80-\xff]{2}[a-z]", data[:SAMPLE_BYTES])[:2000])
    if len(high) - inside_words > 1.6 * len(runs) or (len(high) > 8 and len(high) > 0.35 * len(data)):
        return ""

    def strays(name: str) -> float:
        letters = [c for c in high.decode(name, errors="replace") if c not in SYMBOLS]
        least = min(sum(c not in known + known.upper() for c in letters) for known in ALPHABETS[name])
        # Names from several Western languages in one file are likelier than another code page.
        foreign = sum(c.lower() not in "".join(WESTERN) for c in letters)
        odd = len(MISPLACED.findall(data[:SAMPLE_BYTES].decode(name, errors="replace")))
        return odd + ((least + foreign) / 2 if name == "cp1252" else least + 0.75)

    return min(ALPHABETS, key=strays)


def _other_script(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Markup and other ASCII would drown the few letters that tell the encodings apart.
    sample = b" ".join(re.findall(rb"(?:[\x80-\xff][\x30-\x7e]?)+", data)[:5000])
    match = from_bytes(sample, cp_isolation=OTHER_SCRIPTS, preemptive_behaviour=False).best()
    return "gb18030" if _is_common_chinese(sample) else match.encoding if match else "cp1252"


def _is_common_chinese(sample: bytes) -> bool:
    """A few Chinese words pass for Korean, but Korean keeps to the lower half of their lead bytes."""
    pairs = re.findall(rb"[\x80-\xff].", sample, re.DOTALL)
    common = [
        pair[0] for pair in pairs if pair[1] > 0xA0 and (0xB0 <= pair[0] <= 0xD7 or pair[0] in (0xA1, 0xA3))
    ]
    return len(common) >= 0.95 * len(pairs) and sum(lead > 0xC8 for lead in common) > 0.1 * len(pairs)
