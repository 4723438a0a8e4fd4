"""A client is one TOML file, which its user may edit, commit or pass by path."""

# ruff: noqa: RUF009 - `_key` returns a `field`
import json
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args, get_origin

from agency.atomic import write_atomically
from agency.briefs.toml_files import read_toml
from agency.encoding import encoded_for
from agency.errors import InputError
from agency.options import as_text
from agency.settings import Settings
from agency.sources.given import StrPath, is_url, read_plain

NAME = re.compile(r"[^\W_][\w .&-]{0,63}")
VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z][a-z0-9]*(?:_[a-z0-9]+)+")
CREDENTIALS = ("wordpress_url", "wordpress_user", "wordpress_password", "ghost_url", "ghost_admin_key")
LINE = 90


def _key(kind: type, comment: str = "") -> Any:
    """`comment` stands above the key in a new file."""
    return field(default_factory=kind, metadata={"comment": comment})


@dataclass(frozen=True)
class Client:
    """The keys of its file, with every path made absolute."""

    name: str = ""
    path: str = ""
    audience: str = _key(str)
    language: str = _key(str)
    call_to_action: str = _key(str, "Formats that end on a call to action end on this one.")
    sources: list[str] = _key(list, "What every piece draws on. A relative path starts at this file.")
    facts: list[str] = _key(list, "What any piece may say with no other source.")
    required: list[str] = _key(list, "Lines that go into every piece and post, word for word.")
    template: str = _key(str, "A Word file whose styles, header and footer an exported .docx takes.")
    never_translate: list[str] = _key(list, "Names and terms that stay as they are in every language.")
    voice: list[str] = _key(list, "Style guides. They add up.")
    tone: str = _key(str, "Learnt from the client's own posts. The Writer reads it after the guides.")
    habits: list[str] = _key(list, "How the client wants pieces written. `client learn` adds to these.")
    refused: list[str] = _key(list, "Rules that `client learn` does not offer again.")
    banned: list[str] = _key(list, "Never written. Code enforces these and [say]. Correct them freely.")
    rules_from: list[str] = _key(list, "Fingerprints of the guides that the rules were read from.")
    site: str = _key(str, "A sitemap or a home page, from which [pages] was listed.")
    say: dict[str, str] = _key(dict, '"the wrong term" = "the right one"')
    links: dict[str, str] = _key(dict, '"address" = "what it is". Any piece may link to these.')
    required_in: dict[str, list[str]] = _key(dict, 'Required lines by language, such as German = ["…"].')
    translations: dict[str, dict[str, str]] = _key(dict, 'Such as German = { invoice = "Rechnung" }.')
    publish: dict[str, str] = _key(dict, 'Names of variables, never secrets: ghost_url = "ACME_GHOST_URL"')
    pages: dict[str, str] = _key(dict, "A piece is offered the few that fit its topic.")

    def required_for(self, language: str) -> list[str]:
        """`language` is a tag such as "de" or "pt-BR". One with no lines of its own gets `required`."""
        return next(
            (self.required_in[tag] for tag in _tags(language) if tag in self.required_in), self.required
        )

    def terms_for(self, language: str) -> dict[str, str]:
        """What each fixed term becomes in that language. One that is never translated becomes itself."""
        terms = {term: term for term in self.never_translate}
        for tag in reversed(_tags(language)):
            terms |= self.translations.get(tag, {})
        return terms


def _tags(language: str) -> list[str]:
    return [language, language.partition("-")[0]]


KEYS: dict[str, Any] = {each.name: each.type for each in fields(Client) if each.metadata}
WANTED: dict[Any, str] = {
    str: "text in quotes",
    list[str]: "a list of texts in quotes",
    dict[str, str]: 'a table of "text" = "text" lines, with every other key above the first table',
    dict[str, list[str]]: 'a table of lines such as German = ["one line", "another"]',
    dict[str, dict[str, str]]: 'a table of lines such as German = { invoice = "Rechnung" }',
}


def path_of(client: StrPath, settings: Settings) -> Path:
    """Where the client's file is, or would be. Names differ by more than case, as some disks require."""
    text = os.fspath(client).strip()
    if text.lower().endswith(".toml"):
        return Path(os.path.normpath(Path(text).expanduser().absolute()))
    if not NAME.fullmatch(text):
        raise InputError(
            f"{text!r} cannot name a client. Use up to 64 letters, digits, spaces and dashes, "
            "or the path of a .toml file."
        )
    same = (path for path in saved_files(settings) if path.stem.casefold() == text.casefold())
    return next(same, settings.home / "clients" / f"{text}.toml")


def saved_files(settings: Settings) -> list[Path]:
    return sorted((settings.home / "clients").glob("[!.]*.toml"))


def existing_path(client: StrPath, settings: Settings) -> Path:
    if (path := path_of(client, settings)).is_file():
        return path
    names = ", ".join(each.stem for each in saved_files(settings))
    cure = f"The clients are: {names}" if names else "Add one with: agency client add NAME"
    raise InputError(f"There is no client {os.fspath(client)!r}. {cure}")


def is_for_client(job: Mapping[str, Any], client: StrPath) -> bool:
    """Whether a thread's stored job names this client, which may since have been removed."""
    text = os.fspath(client).strip()
    if text.lower().endswith(".toml"):
        return bool(job.get("client_file") == os.path.normpath(Path(text).expanduser().absolute()))
    return bool(job.get("client", "").casefold() == text.casefold())


def owner_of(client_file: str) -> str:
    """What a client's audits, plans and learning are filed under. No thread can have such an id."""
    return f"client {client_file}"


def load_client(client: StrPath, settings: Settings) -> Client:
    path = existing_path(client, settings)
    values = {key: _checked(key, value, path) for key, value in read_toml(path).items()}
    if not values:
        raise InputError(f"{path} is empty. Delete it, and add the client again.")
    for key in ("sources", "voice"):
        values[key] = [_absolute(each, path.parent) for each in values.get(key, [])]
    if template := values.get("template"):
        if is_url(template) or not template.lower().endswith((".docx", ".dotx")):
            raise InputError(f"`template` in {path} must be the path of a Word file that ends in .docx.")
        values["template"] = _absolute(template, path.parent)
    loaded = Client(name=path.stem, path=str(path), **values)
    if wrong := [url for url in (*loaded.links, *loaded.pages) if not is_url(url) or len(url.split()) > 1]:
        raise InputError(f'{wrong[0]!r} in {path} is no address. Write a link as "https://…" = "what it is".')
    for usual, own in loaded.publish.items():
        # The value is not shown, since it may be the secret.
        if usual not in CREDENTIALS or not VARIABLE.fullmatch(own):
            raise InputError(
                f"[publish] in {path} may only give one of {', '.join(CREDENTIALS)} the name of a "
                f'variable, as in ghost_admin_key = "ACME_GHOST_KEY". '
                f"Correct `{usual}`, and keep secrets in .env."
            )
    return loaded


def _checked(key: str, value: Any, path: Path) -> Any:
    if key not in KEYS:
        raise InputError(f"{path} has the unknown key `{key}`. The keys are {', '.join(KEYS)}.")
    if key in ("links", "pages") and isinstance(value, list):
        value = dict.fromkeys(map(str, value), "")
    if isinstance(value, dict):
        # Under [say], a plain word such as "voice" may be a term. Its value is then one text.
        strays = [name for name in value if name in KEYS]
        if strays := [n for n in strays if key != "say" or "_" in n or not isinstance(value[n], str)]:
            raise InputError(f"`{strays[0]}` in {path} stands under [{key}]. Move it above the first table.")
    try:
        value = _as(KEYS[key], value)
    except TypeError:
        raise InputError(f"`{key}` in {path} must be {WANTED[KEYS[key]]}.") from None
    # A pasted no-break space would keep a phrase from ever being found.
    if key in ("banned", "never_translate"):
        return [" ".join(phrase.split()) for phrase in value]
    return _by_language(value, f"[{key}] in {path}") if key in ("required_in", "translations") else value


def _as(kind: Any, value: Any) -> Any:
    """One text will do for a list. Raises TypeError for any other difference."""
    if get_origin(kind) is list and isinstance(value, str | list):
        return [text for each in ([value] if isinstance(value, str) else value) if (text := _as(str, each))]
    if get_origin(kind) is dict and isinstance(value, dict):
        return {" ".join(name.split()): _as(get_args(kind)[1], each) for name, each in value.items()}
    if kind is str and isinstance(value, str):
        return as_text(value)
    raise TypeError


def _by_language(table: dict[str, Any], where: str) -> dict[str, Any]:
    from agents.text.language import language_code
    from agents.text.varieties import variety_of

    found = {}
    for name, value in table.items():
        if not (code := language_code(name)):
            raise InputError(
                f"{name!r} under {where} is no known language. Give a name or a code, such as de."
            )
        if (tag := variety_of(code, name, "") or code) in found:
            raise InputError(f"{where} has the language {name!r} twice. Join the two.")
        found[tag] = value
    return found


def save_client(client: Client, old: Client) -> None:
    """Write what has changed, and leave the user's comments and layout as they are."""
    import tomlkit

    path = Path(client.path)
    is_new = not path.is_file()
    document = tomlkit.parse("" if is_new else read_plain(path))
    for key, comment in ((each.name, each.metadata["comment"]) for each in fields(Client) if each.metadata):
        value = getattr(client, key)
        if key in ("sources", "voice"):
            value = [_relative(each, path.parent) for each in value]
        if is_new or (getattr(client, key) != getattr(old, key) and not _extended(document.get(key), value)):
            is_long = isinstance(value, str) and "\n" in value
            item = tomlkit.string(value, multiline=True) if is_long else tomlkit.item(value)
            if isinstance(item, tomlkit.items.Array):
                item.multiline(len(item.as_string()) > LINE)
            if is_new and comment and isinstance(value, dict):
                item.comment(comment)
            elif is_new and comment:
                document.add(tomlkit.nl()).add(tomlkit.comment(comment))
            document[key] = item
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, encoded_for(path, tomlkit.dumps(document)))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder's permissions.") from error


def _extended(item: Any, value: Any) -> bool:
    """Adds to a list or a table in place, if the value only adds to it, so that the comments in it stay."""
    if isinstance(item, list) and item and value[: len(item)] == item:
        item.extend(value[len(item) :])
    elif isinstance(item, dict) and isinstance(value, dict) and item.keys() <= value.keys():
        item.update({key: text for key, text in value.items() if item.get(key) != text})
    else:
        return False
    return True


def remove_saved(path: Path, settings: Settings) -> None:
    """Delete a client's file. The names under [publish] are kept for its threads."""
    try:
        sites = load_client(path, settings).publish
    except InputError:
        # Nothing can be read from it, so `sites_of` will say that they are unknown.
        _remains(path).unlink(missing_ok=True)
    else:
        write_atomically(_remains(path), json.dumps({"at": time.time(), "publish": sites}).encode())
    path.unlink()


def sites_of(file: str, created_at: float, settings: Settings) -> dict[str, str] | None:
    """The [publish] table for a thread of this client, or None if it cannot be known."""
    path = path_of(file, settings)
    now = load_client(path, settings).publish if path.is_file() else None
    if _remains(path).is_file():
        removed = json.loads(_remains(path).read_bytes())
        # A client that was added since may only share the name.
        if now is None or (created_at < removed["at"] and removed["publish"]):
            return dict(removed["publish"])
    return now


def _remains(path: Path) -> Path:
    return path.with_name(f".{path.stem.casefold()}.removed.json")


def _relative(source: str, folder: Path) -> str:
    """What lies beside the file can be committed and moved with it."""
    return Path(source).relative_to(folder).as_posix() if Path(source).is_relative_to(folder) else source


def _absolute(source: str, folder: Path) -> str:
    return source if is_url(source) else os.path.normpath(folder / Path(source).expanduser())
