"""reStructuredText, by docutils. What Sphinx and its extensions add is read as plain text."""

import re
from textwrap import dedent
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, roles
from docutils.statemachine import StringList

from agency.sources.blocks import Contents, Element, opening_heading
from agency.sources.readers.hidden_text import parse, remove, seen
from agency.sources.readers.markup import INCLUDES, read_blocks

SETTINGS = {
    **dict.fromkeys(("file_insertion_enabled", "raw_enabled", "embed_stylesheet", "doctitle_xform"), False),
    "_disable_config": True,
    "warning_stream": False,
    "halt_level": 5,
    "report_level": 3,
    "math_output": "LaTeX",
}
NAMES = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::|(?<![\w:]):([\w:.+-]{1,40}):`")
LEFT_TO_DOCUTILS = {"table", "list-table", "csv-table", "replace", "unicode", "math", "rubric", "epigraph"}
CODE = {"code", "code-block", "sourcecode", "parsed-literal", "doctest", "testcode", "prompt"}
NOT_SHOWN = {
    *(
        "raw",
        "include",
        "literalinclude",
        "toctree",
        "contents",
        "index",
        "meta",
        "todo",
        "highlight",
        "role",
    ),
    *("default-role", "sectnum", "module", "currentmodule", "testsetup", "tabularcolumns", "graphviz"),
}
UNNAMED = {"figure", "container", "class", "rst-class", "tabs", "tab-set", "grid", "hlist", "glossary"}
DEFINED = {"class", "function", "method", "classmethod", "staticmethod", "attribute", "data", "exception"}
DEFINED |= {"decorator", "member", "macro", "type", "var", "option", "cmdoption", "envvar", "setting"}
NAMED_BY_ARGUMENT = {"tab", "group-tab", "tab-item", "admonition", "topic", "sidebar", "dropdown", "card"}


class _AnyDirective(Directive):
    """Its body under its name. docutils would drop one whose name or options it does not know."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name, lines = self.name.lower(), list(self.content)
        argument = lines.pop(0).strip() if lines and not self.block_text.split("\n")[0].endswith("::") else ""
        options = {}
        while lines and lines[0].startswith(":") and "`" not in lines[0].split()[0]:
            option, _, options[option] = lines.pop(0)[1:].partition(":")
        if name == "image":
            return [nodes.image(uri="", alt=options.get("alt", "").strip())]
        if name in NOT_SHOWN:
            return []
        if name in CODE:
            return [nodes.literal_block("", "\n".join(lines), classes=[f"lang-{argument}"])]
        # To docutils, "class" sets a style, whose name is in lower case.
        is_style = (
            name == "class" and argument.replace("-", "").replace(" ", "").isalpha() and argument.islower()
        )
        is_defined = argument and name.rpartition(":")[2] in DEFINED and not is_style
        if name in NAMED_BY_ARGUMENT:
            lines = [f"{argument}:", "", *lines]
        elif name not in UNNAMED and not is_defined:
            lines = [f"{name.rpartition(':')[2].capitalize()}: {argument}", *lines]
        box = nodes.container(classes=["named"] * (name in NAMED_BY_ARGUMENT))
        self.state.nested_parse(StringList(dedent("\n".join(lines)).split("\n")), self.content_offset, box)
        entry = nodes.definition_list_item(
            "", nodes.term("", argument, classes=["sig"]), nodes.definition("", box)
        )
        return [nodes.definition_list("", entry) if is_defined else box]


def _any_role(name: str, _raw: str, text: str, *_: Any, **__: Any) -> tuple[list[Any], list[Any]]:
    """The words of a cross-reference, without its target."""
    text = (
        f"{name.upper()} {text}" if name in ("pep", "rfc") and text[0].isdigit() else text.replace("\n", " ")
    )
    words = text.rpartition(" <")[0] if text.endswith(">") and " <" in text else text.lstrip("~!")
    kind = nodes.superscript if name in ("sup", "superscript") else nodes.inline
    return [kind("", "" if name in ("strike", "del", "strikethrough") else nodes.unescape(words))], []


def read_rst(text: str) -> Contents:
    blocks = read_blocks(rst_tree(text))
    includes = any(mark in text for mark in ("include:: ", "  :file: "))
    return Contents(opening_heading(blocks), blocks, warnings=[INCLUDES] * includes)


def rst_tree(text: str) -> Element:
    for directive, role in set(NAMES.findall(text)):
        if role:
            roles.register_local_role(role, _any_role)
        elif directive.lower() not in LEFT_TO_DOCUTILS:
            directives.register_directive(directive.lower(), _AnyDirective)
    limit = max(10_000, *map(len, text.expandtabs().split("\n")))
    settings = {**SETTINGS, "line_length_limit": limit, "initial_header_level": 1}
    body = seen(parse(publish_parts(text, writer="html5", settings_overrides=settings)["html_body"]))
    for box in body.find_class("named"):
        box.set("data-name", box[0].text_content().rstrip(":"))
        remove([box[0]])
    # An error quotes the lines that it could not parse. They stay, as they are laid out.
    remove(body.xpath(".//*[@class='system-messages'] | .//*[@class='system-message']/p"))
    return body
