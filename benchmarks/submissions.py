"""Distinct submissions, each put together from the accepted solutions and the known mistakes."""

import ast
import random
import re
from collections.abc import Collection
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.authoring.solutions import known_mistakes
from autograder.common.statements import needed

# These two are there to test the time limits.
SLOW_ON_PURPOSE = ("pure_python", "refits_each_call")


class Submissions:
    def __init__(self, assignment: Assignment, seed: int, without: Collection[str] = ()) -> None:
        self.rng, self.made = random.Random(seed), set[str]()
        names = assignment.settings.names()
        accepted = [path for path in assignment.accepted() if path.stem not in without]
        self.right = {
            function: [_excerpt(path, names[function]) for path in accepted] for function in names
        }
        self.wrong: dict[str, list[str]] = {function: [] for function in names}
        for known in known_mistakes(assignment):
            self.wrong[known.function] += [
                _as_function(_excerpt(known.path, [variant]), variant, known.function)
                for variant in known.variants
            ]

    def make(self, wrong_functions: int) -> str:
        while True:
            wrong = self.rng.sample(list(self.right), wrong_functions)
            pools = [self.wrong[name] if name in wrong else self.right[name] for name in self.right]
            if (source := "\n\n".join(map(self.rng.choice, pools)) + "\n") not in self.made:
                self.made.add(source)
                return source

    def write_class(self, folder: Path, size: int) -> Path:
        """Two in five have mistakes, in one function or in two."""
        folder.mkdir()
        for index in range(size):
            (folder / f"made-up-{index:04}.py").write_text(self.make((0, 1, 0, 2, 0)[index % 5]))
        return folder


def _as_function(source: str, variant: str, function: str) -> str:
    """A variant may call the mistake that has the function's own name."""
    names = {function: f"{function}_helper", variant: function}
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), source)


def _excerpt(path: Path, names: list[str]) -> str:
    statements = ast.parse(path.read_text()).body
    return "\n".join(ast.unparse(statements[at]) for at in sorted(needed(statements, names)))
