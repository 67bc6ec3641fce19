import doctest
import re
import runpy
import shutil
import sys

import numpy as np
import pytest
from harness import ROOT, succeed
from PIL import Image
from threadpoolctl import threadpool_limits

from autograder.authoring.assignment import find_assignment

ASSIGNMENTS = [ROOT, ROOT / "autograder/starter", *sorted(ROOT.glob("labs/*/"))]


@pytest.mark.parametrize("root", ASSIGNMENTS, ids=lambda root: root.name)
def test_the_examples_are_what_the_reference_gives(root, folder, monkeypatch):
    assignment = find_assignment(root)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    shutil.copytree(assignment.handouts, folder, dirs_exist_ok=True)
    for module in assignment.solutions.glob("*.py"):
        shutil.copy(module, folder)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    handout, functions = (
        assignment.handouts / "handout.md",
        runpy.run_path(str(assignment.reference)),
    )
    with threadpool_limits(1):  # More threads only wait for each other on a busy machine.
        failed, tried = doctest.testfile(str(handout), False, globs=functions, encoding="utf-8")
    assert (failed, tried >= len(assignment.settings.functions)) == (0, True)


def test_the_pictures_are_what_the_reference_draws(folder):
    succeed(sys.executable, ROOT / "docs/draw_handout.py", folder)
    shown = re.findall(r"pictures/(\w+\.png)", (ROOT / "student_template/handout.md").read_text())
    assert sorted(shown) == sorted(path.name for path in folder.iterdir())
    for name in shown:
        # Reduced, since versions of matplotlib place text a pixel or two apart.
        drawn, kept = (
            np.asarray(Image.open(place / name).convert("L").reduce(24), float)
            for place in (folder, ROOT / "student_template/pictures")
        )
        assert abs(drawn - kept).mean() < 4
