"""Each example opens with a comment that names its file: a lab's, or one that a test here makes."""

import re

import pytest
from harness import AUTOGRADER, ROOT, succeed, write

from autograder import checks, inputs

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def examples(page):
    text = (ROOT / "docs" / page).read_text()
    found = re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", text, re.S)
    assert len(found) == len(re.findall("```(?:python|toml)", text)), "an example names no file"
    return found


@pytest.mark.parametrize("page", ["authoring.md", "kinds.md", "moving.md"])
def test_what_is_quoted_from_a_lab_is_in_it(page):
    quoted = [(name, code) for name, code in examples(page) if name.startswith("labs/")]
    assert quoted
    for name, code in quoted:
        for paragraph in code.split("\n\n"):
            assert paragraph.strip() in (ROOT / name).read_text(), name
    assert page == "authoring.md" or quoted == examples(page)


def test_the_authoring_examples_pass_the_audit(folder):
    succeed(AUTOGRADER, "new", folder)
    for name, code in examples("authoring.md"):
        if not name.startswith("labs/"):
            with (folder / name).open("a") as file:
                file.write(code)
    output = succeed(AUTOGRADER, "build", cwd=folder).text
    assert "4 known mistakes" in output
    assert "enter 17 as" in output


def test_the_patterns_pass_the_audit(folder):
    write(folder, dict(examples("checks.md")) | {"student_template/patterns.py": "import pickle\n"})
    assert "6 / 6" in succeed(AUTOGRADER, "audit", cwd=folder).text


def test_every_helper_is_in_the_reference():
    page = (ROOT / "docs/checks.md").read_text()
    listed = re.findall(r"`@?(\w+)[(`]", page.partition("\n## Comparing")[0])
    assert {*checks.__all__, *inputs.__all__} - set(listed) == set()


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text().lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
