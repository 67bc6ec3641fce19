import re

from harness import AUTOGRADER, ROOT, succeed

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_the_authoring_examples_pass_the_audit(folder):
    succeed(AUTOGRADER, "new", folder)
    page = (ROOT / "docs/authoring.md").read_text()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S):
        with (folder / name).open("a") as file:
            file.write(code)
    output = succeed(AUTOGRADER, "build", cwd=folder).text
    assert "4 known mistakes" in output
    assert "enter 17 as" in output


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()
