"""The bytes of a picture: checked, made ready to go out, and compared."""

import hashlib
import io
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agency.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = {"PNG": ".png", "JPEG": ".jpg", "GIF": ".gif", "WEBP": ".webp"}
MAX_MEGABYTES = 20
MAX_MEGAPIXELS = 64
CURE = f"Give the path of a PNG, JPEG, GIF or WebP file of up to {MAX_MEGABYTES} MB."
LONGEST_SIDE = 2400
SAME_SHADE = 40
"""Of 255. Saving a picture again moves no part of a small copy further than this."""


class Picture(NamedTuple):
    data: bytes
    suffix: str
    size: tuple[int, int]

    @property
    def media_type(self) -> str:
        return {".jpg": "image/jpeg", ".svg": "image/svg+xml"}.get(self.suffix, f"image/{self.suffix[1:]}")


def read(path: Path) -> bytes:
    """No more than shows that it is too large."""
    try:
        if not path.is_file():
            raise InputError("there is no such file")
        with path.open("rb") as file:
            return file.read(MAX_MEGABYTES * 1024 * 1024 + 1)
    except OSError as error:
        raise InputError(str(error.strerror)) from error


def as_picture(data: bytes) -> Picture:
    """For bytes that were `prepared`, or drawn here."""
    from PIL import Image

    image = Image.open(io.BytesIO(data))
    return Picture(data, FORMATS[image.format or ""], image.size)


def file_name(data: bytes) -> str:
    """It says nothing of the user's own file."""
    return f"picture-{hashlib.sha256(data).hexdigest()[:8]}{as_picture(data).suffix}"


def prepared(data: bytes) -> Picture:
    """Upright, no larger than a page needs, and without the time and place at which it was taken."""
    from PIL import ImageOps

    image = _decoded(data)
    is_bare = not image.getexif() and not {"xmp", "photoshop", "comment"} & image.info.keys()
    is_plain = image.format == "PNG" or (image.format == "JPEG" and data[6:10] == b"JFIF")
    if image.format == "GIF" or (is_plain and is_bare and max(image.size) <= LONGEST_SIDE):
        return as_picture(data)
    upright = ImageOps.exif_transpose(image)
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return _saved(upright, lossless=image.format == "PNG" or image.has_transparency_data)


def cropped(data: bytes, shares: list[float]) -> bytes:
    """Without its left, top, right and bottom shares. Word keeps what a user crops away."""
    left, top, right, bottom = (max(0, share) for share in shares)
    if not any((left, top, right, bottom)):
        return data
    image = _decoded(data)
    width, height = image.size
    box = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    return _saved(image.crop(box), lossless=image.format != "JPEG").data


def look_alike(one: bytes, other: bytes) -> bool:
    """Word and Google Docs compress a picture again when they save."""
    from PIL import Image, ImageChops

    small = [_decoded(data).convert("RGB").resize((96, 96), Image.Resampling.BOX) for data in (one, other)]
    return max(ImageChops.difference(*small).tobytes()) <= SAME_SHADE


def gap() -> Picture:
    """A crossed box, where a picture is missing."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (360, 200), "#f4f1e9")
    for line in ((0, 0, 359, 199), (0, 199, 359, 0)):
        ImageDraw.Draw(image).line(line, "#b8b2a6", 2)
    return _saved(image, lossless=True)


def _decoded(data: bytes) -> "Image":
    from PIL import Image

    if len(data) > MAX_MEGABYTES * 1024 * 1024:
        raise InputError(f"it is over {MAX_MEGABYTES} MB")
    try:
        image = Image.open(io.BytesIO(data), formats=list(FORMATS))
        if image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
            raise Image.DecompressionBombError
        image.load()
    except Image.DecompressionBombError as error:
        raise InputError(f"it is over {MAX_MEGAPIXELS} megapixels") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError("it is not a whole PNG, JPEG, GIF or WebP picture") from error
    return image


def _saved(image: "Image", *, lossless: bool) -> Picture:
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    bare = image.convert("RGBA" if lossless and image.has_transparency_data else "RGB")
    bare.info = {}
    bare.save(saved := io.BytesIO(), "PNG" if lossless else "JPEG", quality=90, icc_profile=profile)
    return Picture(saved.getvalue(), ".png" if lossless else ".jpg", image.size)
