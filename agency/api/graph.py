"""The graph, drawn."""

from agency.workflow import compile_graph


def graph() -> str:
    """The compiled graph, in Mermaid."""
    return compile_graph(None).get_graph().draw_mermaid()
