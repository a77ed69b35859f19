"""What the manual shows, lists and links to is what the product has."""

import re
import shlex
import subprocess
import unittest
from os import environ

from pages import FENCE, ROOT, blocks, pages

IN_CALL = re.compile(r'\b(?:\w+_add_(?:note|diagnostic)|\w+_failure|\w*warn\w*)\([^;{"]*?,\s*"([a-z_]+)",')
IN_BRACES = re.compile(r'\{\s*"([a-z_]+)",\s*"')


def raised_codes(source):
    """A code is the first string of a call that raises a warning, or of a pair in a function that has that type."""
    codes = set(IN_CALL.findall(source))
    for definition in re.split(r"(?m)^\};?$", source):
        if re.search(r"\bwclk_(note|diagnostic)\b", definition):
            codes.update(IN_BRACES.findall(definition))
    return codes


def shows(excerpt, output):
    """A line of `...` stands for any lines."""
    parts = re.split(r"(?m)^\.\.\.\n", excerpt)
    return re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, parts)), output) is not None


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", text))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Pages(unittest.TestCase):
    def test_the_page_of_warnings_lists_exactly_the_codes_in_the_source(self):
        sources = [*ROOT.glob("src/**/*.[ch]"), *ROOT.glob("tools/warpclock/record/*.c")]
        raised = set().union(*(raised_codes(path.read_text("utf-8")) for path in sources))
        first_cells = re.findall(r"(?m)^\| (`.*?) \|", dict(pages())["docs/warnings.md"])
        self.assertEqual(set(re.findall(r"`(\w+)`", " ".join(first_cells))), raised)

    def test_console_blocks_show_real_output(self):
        self.assertTrue(blocks("console"))
        for block in blocks("console"):
            with self.subTest(f"{block.page}:{block.line}"):
                command, _, excerpt = block.text.partition("\n")
                arguments = shlex.split(command.removeprefix("$ warpclock "))
                output = subprocess.check_output([environ["WARPCLOCK"], *arguments], cwd=ROOT, encoding="utf-8")
                self.assertTrue(shows(excerpt, output), output)

    def test_an_excerpt_may_leave_lines_out_only_where_it_says_so(self):
        self.assertTrue(shows("...\nb\n...\nd\n", "a\nb\nc\nd\n"))
        for excerpt in "a\nc\n...\n", "...\nc\n", "...\nc\n...\nb\n...\n":
            self.assertFalse(shows(excerpt, "a\nb\nc\nd\n"), excerpt)

    def test_the_tutorial_marks_the_kernel_that_was_recorded(self):
        unmarked, marked = (block.text for block in blocks("cuda") if block.page == "docs/tutorial.md")
        kernel = marked[marked.index("__global__") :]
        self.assertIn(kernel, (ROOT / "samples/gemm.cu").read_text("utf-8"))

        def statements(code):
            return [line.strip() for line in code.splitlines() if ";" in line and "WCLK_" not in line]

        self.assertEqual(statements(unmarked), statements(kernel))

    def test_links_lead_to_files_and_headings(self):
        for page, text in pages():
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", text)):
                with self.subTest(f"{page}: {file}#{anchor}"):
                    target = (ROOT / page).parent / file if file else ROOT / page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target.read_text("utf-8")))
