"""What MDX and site builders add to Markdown: comments, scripts, components and tabs. None of it is run."""

import html
import re

BRACES = r"\{[^{}]*+\}"
for _ in range(4):
    BRACES = rf"\{{(?:[^{{}}]|{BRACES})*+\}}"
PROPERTY = re.compile(rf"""([\w:-]+)(?:\s*=\s*("[^"]*"|'[^']*'|{BRACES}))?""")
SYNTAX = re.compile(
    r"(?ms)(?P<code>^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t>]*(?P=fence)|\Z)|`[^`\n]+`)"
    r"|\{+\s*/\*.{0,9000}?\*/\s*\}+|\{%-? ?comment ?-?%\}.{0,9000}?\{%-? ?endcomment ?-?%\}"
    r"|(?<!\S)(?<!\d )%%.{0,9000}?%%|\{>>.{0,900}?<<\}|<!--.{0,9000}?-->"
    r"""|^import (?:(?:[^\n{]{1,200}|[\w, ]*\{[^{}]{1,900}\}) from )?['"]\S+['"];? *$"""
    r"|^export (?:(?:const|let) (?P<variable>\w+) ?= ?(?P<value>[^\n]*)"
    r"|default (?=[A-Z({]|function|async)|function )"
    r"(?:(?!\n\n|\nexport ).)*"
    rf"|<(?P<closing>/)?(?P<component>[A-Z][\w.]*)(?P<properties>(?:\s+{PROPERTY.pattern})*+)\s*(?P<empty>/)?>"
    r"""|\{\{?[%<] ?tab (?:\w+=)?"(?P<tab>[^"]*)"[^{}]*\}\}?"""
    r"""|(?P<tab_end>\{\{?[%<] ?(?:/|end)tab ?[%>]\}\}?)"""
    r"""|(?<!\{)\{ ?(?P<expression>[\w.]+|"[^"\n]*"|'[^'\n]*') ?\}"""
)
LOOKS = {
    *(
        "class",
        "classname",
        "style",
        "id",
        "key",
        "icon",
        "src",
        "href",
        "to",
        "alt",
        "img",
        "variant",
        "color",
    ),
    *(
        "width",
        "height",
        "cols",
        "columns",
        "groupid",
        "default",
        "defaultvalue",
        "querystring",
        "client:load",
    ),
}


def named_box(name: str) -> str:
    """Opens a part that Markdown may stand in. Each block of it takes the name."""
    return f'\n\n<div data-name="{html.escape(name)}">\n\n'


END_OF_BOX = "\n\n</div>\n\n"


class Components:
    """Rewrites a text as Markdown and HTML. An expression whose value is not in the file stays as typed."""

    def __init__(self, text: str, front_matter: dict[str, str]) -> None:
        self._values = {f"frontmatter.{name}": value for name, value in front_matter.items()}
        self._closed = {part.partition(">")[0] for part in text.split("</")[1:]}
        self._closers: list[str] = []
        self._tab_names: list[str] = []
        self.found = False
        for each in SYNTAX.finditer(text) if "export " in text else ():
            if (value := (each["value"] or "").rstrip("; ")) and value[-1] not in "{[(>,":
                self._values[each["variable"].lower()] = value.strip("\"'`")
        self.text = SYNTAX.sub(self._shown, text)

    def _shown(self, found: re.Match[str]) -> str:
        if found["component"] and not found["component"].isupper():
            return (
                self._component(found) if found["empty"] or found["component"] in self._closed else found[0]
            )
        if found["expression"]:
            return self._value(found[0]) if self.found or self._is_known(found["expression"]) else found[0]
        if found["tab"] or found["tab_end"]:
            return named_box(found["tab"]) if found["tab"] else END_OF_BOX
        return found[0] if found["code"] or found["component"] else ""

    def _is_known(self, name: str) -> bool:
        return name.lower() in self._values

    def _value(self, typed: str) -> str:
        inner = typed[1:-1].strip()
        if typed[:1] != "{" or inner[:1].isdigit() or inner in ("true", "false"):
            return inner
        is_text = inner[:1] in "\"'`["
        return inner.strip("\"'`") if is_text else self._values.get(inner.lower(), typed)

    def _component(self, found: re.Match[str]) -> str:
        self.found = True
        if found["closing"]:
            return self._closers.pop() if self._closers else ""
        given = {
            name: self._value(value or '"true"') for name, value in PROPERTY.findall(found["properties"])
        }
        name = given.pop("label", "") or given.pop("title", "")
        if found["component"] == "Tabs":
            names = given.get("items", "").replace("'", '"').split('"')[1::2]
            self._tab_names, given = names if "{" not in given.get("items", "") else [], {}
        elif found["component"].endswith(("Tab", "TabItem")):
            name = name or (self._tab_names.pop(0) if self._tab_names else given.get("value", ""))
            given = {}
        facts = "; ".join(f"{key}: {value}" for key, value in given.items() if key.lower() not in LOOKS)
        facts = html.escape(" ".join(facts.split()), quote=False)
        line_start = found.string.rfind("\n", 0, found.start()) + 1
        if found.string[line_start : found.start()].strip()[-1:] in ("", ">"):
            opener, closer = named_box(name) + f"{facts}\n\n" * bool(facts), END_OF_BOX
        else:
            aside = "; ".join(filter(None, (html.escape(name), facts)))
            opener, closer = "", f" ({aside})" if aside else ""
        self._closers += [] if found["empty"] else [closer]
        return opener + closer if found["empty"] else opener
