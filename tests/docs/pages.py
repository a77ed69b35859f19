"""The manual's pages, and the code in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Code(NamedTuple):
    page: str
    line: int
    text: str


def pages():
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        yield str(path.relative_to(ROOT)), path.read_text(encoding="utf-8")


def blocks(*languages):
    return [
        Code(page, text.count("\n", 0, found.start(2)) + 1, textwrap.dedent(found[2]))
        for page, text in pages()
        for found in FENCE.finditer(text)
        if found[1] in languages
    ]


def inline_code():
    for page, text in pages():
        prose = FENCE.sub(lambda found: "\n" * found[0].count("\n"), text)
        for found in re.finditer(r"`([^`]+)`", prose):
            yield Code(page, prose.count("\n", 0, found.start()) + 1, found[1].replace("\n", " ").replace("\\|", "|"))
