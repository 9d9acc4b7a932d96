import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.paths import REPOSITORY

PAGES = sorted(
    page
    for pattern in ("*.md", "docs/*.md", "examples/*.md", "solpi_doctor/**/*.md")
    for page in REPOSITORY.glob(pattern)
)


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    tokens = parsed(page)
    return {
        re.sub(r"[^\w -]", "", "".join(part.content for part in text.children))
        .lower()
        .replace(" ", "-")
        for opening, text in pairwise(tokens)
        if opening.type == "heading_open"
    }


def relative_links(page):
    inline = (part for token in parsed(page) for part in token.children or ())
    links = (urlsplit(part.attrs["href"]) for part in inline if part.type == "link_open")
    return [(unquote(link.path), unquote(link.fragment)) for link in links if not link.scheme]


def broken_links(page):
    known = {}
    for path, anchor in relative_links(page):
        target = page.parent / path if path else page
        if not target.exists():
            yield path
        elif anchor:
            if target not in known:
                known[target] = anchors(target)
            if anchor not in known[target]:
                yield f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `a.json` file\n\n[a](#the-ajson-file) [b](page.md#gone) [c](gone.md)")
    assert list(broken_links(page)) == ["page.md#gone", "gone.md"]


def test_the_readme_links_to_every_page_of_the_manual():
    linked = {REPOSITORY / path for path, _ in relative_links(REPOSITORY / "README.md")}
    assert set(REPOSITORY.glob("docs/*.md")) - linked == set()
