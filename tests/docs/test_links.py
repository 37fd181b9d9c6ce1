"""Every link in the docs leads somewhere, and so does every path into them."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
TEXT_SUFFIXES = {".md", ".txt", ".py", ".lark", ".mlir", ".ts", ".lua", ".vim", ".json", ".toml", ".yaml"}


def text_files(folder):
    for path in sorted(folder.iterdir()):
        if path.is_dir() and path.name not in ("node_modules", "dist") and not path.name.startswith("."):
            yield from text_files(path)
        elif path.suffix in TEXT_SUFFIXES:
            yield path


FILES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "pyproject.toml",
    *(path for folder in ("docs", "editors", "grammar", "spv_lsp", "tests") for path in text_files(ROOT / folder)),
]
PAGES = [path for path in FILES if path.suffix == ".md"]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


@cache
def anchors_of(page):
    """As GitHub makes them: in lower case, without punctuation, and numbered if a heading repeats."""
    tokens = tokens_of(page)
    headings = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"]
    titles = ["".join(part.content for part in heading.children) for heading in headings]
    counts = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{anchor}-{number}" if number else anchor for anchor, count in counts.items() for number in range(count)}


def relative_links(page):
    parts = [part for token in tokens_of(page) for part in token.children or ()]
    addresses = [part.attrGet("href") or part.attrGet("src") for part in parts]
    return [urlsplit(address) for address in addresses if address and not urlsplit(address).scheme]


def target_of(link, start):
    return (start.parent / unquote(link.path)).resolve() if link.path else start


def resolves(link, start):
    target = target_of(link, start)
    return target.exists() and (not link.fragment or link.fragment in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    assert [link.geturl() for link in relative_links(page) if not resolves(link, page)] == []


def test_paths_into_the_docs_exist():
    mentions = [
        (file.relative_to(ROOT), mention)
        for file in FILES
        for mention in re.findall(r"(?<![\w/.-])docs/[\w/-]+\.\w+(?:#[\w-]+)?", file.read_text("utf-8", "replace"))
    ]
    assert any(file.parts[0] == "spv_lsp" for file, _ in mentions)
    assert [(file, mention) for file, mention in mentions if not resolves(urlsplit(mention), ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    listed = {target_of(link, readme) for link in relative_links(readme)}
    assert [page for page in ROOT.glob("docs/**/*.md") if page.resolve() not in listed] == []
