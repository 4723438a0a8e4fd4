"""How often the answer to a question is in the top three passages.

    python benchmarks/retrieval.py PASSAGES.jsonl

Each line of the data has a `language`, a `title`, a paragraph as `text`, and `questions`, each
with a `question` and an `answer`. Every article becomes one text file. A question counts if one
of the top three passages comes from its article and holds its answer.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

from agency.reporter import Reporter
from agency.sources.blocks import clean
from agency.sources.index.searching import Index
from agents.text.words import count_words

TOP = 3


def write_articles(paragraphs: list[dict], folder: Path) -> dict[str, str]:
    """The files are numbered, so that their names give the search no hint."""
    articles = defaultdict(list)
    for paragraph in paragraphs:
        articles[paragraph["title"]].append(paragraph["text"])
    paths = {}
    for number, (title, texts) in enumerate(articles.items()):
        path = folder / f"article{number}.txt"
        path.write_text("\n\n".join(texts), encoding="utf-8")
        paths[title] = str(path)
    return paths


def measure(paragraphs: list[dict]) -> str:
    with tempfile.TemporaryDirectory() as folder, Index(None) as index:
        paths = write_articles(paragraphs, Path(folder))
        entries = index.read([Path(folder)], Reporter())
        sizes = [count_words(p.text) for entry in entries for p in index.document(entry).passages]
        hits = [
            any(
                passage.source == paths[paragraph["title"]] and clean(asked["answer"]) in passage.text
                for passage in index.search(entries, asked["question"], TOP)
            )
            for paragraph in paragraphs
            for asked in paragraph["questions"]
        ]
    return (
        f"{sum(hits) / len(hits):.1%} of {len(hits)} questions; "
        f"{len(sizes)} passages, mean {sum(sizes) / len(sizes):.0f} words, longest {max(sizes)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    by_language = defaultdict(list)
    with parser.parse_args().data.open(encoding="utf-8") as lines:
        for paragraph in map(json.loads, lines):
            by_language[paragraph["language"]].append(paragraph)
    for language, paragraphs in by_language.items():
        print(f"{language}: {measure(paragraphs)}")


if __name__ == "__main__":
    main()
