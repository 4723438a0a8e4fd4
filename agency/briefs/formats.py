"""Formats and platforms, which are data files."""

import tomllib
from pathlib import Path
from typing import Any, cast, get_args, get_type_hints

from agency.briefs.toml_files import read_toml
from agency.errors import InputError
from agency.options import BUILT_IN
from agents.brief import Format, Platform


def _packaged(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def load_format(name: str) -> Format:
    names = sorted(path.stem for path in BUILT_IN.glob("*.toml"))
    if name.lower() in names:
        usual = {"name": name.lower(), "fields": [], "call_to_action": False, "plan": True, "titled": True}
        return _checked({**usual, "own_voice": False, **_packaged(BUILT_IN / f"{name.lower()}.toml")}, name)
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(
            f"There is no format {name!r}. Use one of {', '.join(names)}, or the path of a TOML file."
        )
    own = read_toml(path)
    base = str(own.pop("extends", "article"))
    if base not in names:
        raise InputError(f"`extends` in {path} must be one of {', '.join(names)}.")
    return _checked({**load_format(base), "name": path.stem, **own}, name)


def _checked(values: dict[str, Any], where: str) -> Format:
    hints = get_type_hints(Format)
    for key, value in values.items():
        if key not in hints:
            raise InputError(
                f"{where} has the unknown key `{key}`. The keys are extends, {', '.join(hints)}."
            )
        if wanted := _wrong(value, hints[key]):
            raise InputError(f"`{key}` in {where} must be {wanted}, not {value!r}.")
    return cast(Format, values)


def _wrong(value: object, hint: Any) -> str:
    if hint is str:
        return "" if isinstance(value, str) else "text in quotes"
    if hint is bool:
        return "" if isinstance(value, bool) else "true or false"
    if hint is int:
        return "" if type(value) is int and value >= 50 else "a whole number of 50 or more"
    if get_args(choices := get_args(hint)[0]):
        fits = isinstance(value, list) and all(item in get_args(choices) for item in value)
        return "" if fits else f"a list of any of {', '.join(get_args(choices))}"
    return "" if value in get_args(hint) else f"one of {', '.join(get_args(hint))}"


def load_platform(name: str) -> Platform:
    known = _packaged(BUILT_IN.with_name("platforms.toml"))
    key = {"twitter": "x"}.get(name.strip().lower(), name.strip().lower())
    if key not in known:
        raise InputError(f"There is no platform {name!r}. Use one of {', '.join(known)}.")
    return cast(Platform, known[key])
