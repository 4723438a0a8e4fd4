"""Prints docs/graph.md: python -m tests.support.graph_page"""

import agency
from agents.router import RULES

PAGE = """# The graph

`make docs` writes this page from the code, and `agency graph` prints the drawing.

Six nodes share `AgencyState`, a TypedDict of plain JSON values. A thread can be entered at any of them,
since a fork or a revision starts from a whole state.

```mermaid
{drawing}
```

## Steps

After each step, the first rule in [`agents/router.py`](../agents/router.py) that holds sets `next_action`.

| When | Node | Step |
|---|---|---|
{rows}
"""


def row(rule):
    link = rule.step and f"[`{rule.step.__name__}`](../{rule.step.__module__.replace('.', '/')}.py)"
    return f"| {rule.when.said} | `{rule.role}` | {link or ''} |"


def page():
    return PAGE.format(drawing=agency.graph().strip(), rows="\n".join(map(row, RULES)))


if __name__ == "__main__":
    print(page(), end="")
