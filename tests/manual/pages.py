"""The manual's pages, and the commands in them."""

import re

import pytest

from latticard.toolchain.sources import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = ROOT / "docs" / "recipes.md"  # tests/pkcs11/test_recipes.py runs these
RECIPE_BLOCKS = {
    section.partition("\n")[0]: re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    for section in RECIPES.read_text().split("\n## ")[1:]
}
NOTES = [ROOT / "CHANGELOG.md"]  # and those beside the code
NOTES += [
    note
    for top in ("firmware", "pkcs11", "rtl", "sim", "tests")
    for note in (ROOT / top).rglob("*.md")
]
HARDWARE = "needs hardware"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


each_text = pytest.mark.parametrize(
    "page", PAGES + sorted(NOTES), ids=lambda page: str(page.relative_to(ROOT))
)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def scripts(page):
    """The commands of each `sh` block. A comment on a line of its own goes with those below it."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        commands, comment = [], ""
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("#"):
                comment = f" {line}"
            elif line.strip():
                commands.append(line + comment)
        yield commands


def synopses(page):
    """Indented text that begins `latticard`, with the lines that continue it."""
    return re.findall(r"^    latticard .*(?:\n {5,}\S.*)*", prose(page), re.MULTILINE)
