"""Distinct submissions, each put together from the accepted solutions and the known mistakes."""

import ast
import json
import random
import re
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.assignment import Assignment
from autograder.authoring.solutions import known_mistakes
from autograder.common.statements import needed
from benchmarks.unknown_mistakes import UNKNOWN


class Submission(NamedTuple):
    source: str
    wrong: set[str]

    def verify(self, results: Path) -> None:
        """A time counts only for a run in which just the wrong functions lost points."""
        graded = json.loads(results.read_bytes())
        lost = {test["tags"][0] for test in graded["tests"] if test["score"] < test["max_score"]}
        if lost != self.wrong or graded["extra_data"]["grader_fault"]:
            raise RuntimeError(f"{lost} lost points, not {self.wrong}, in:\n{self.source}")


class Submissions:
    def __init__(self, assignment: Assignment, seed: int) -> None:
        self.rng, self.made = random.Random(seed), set[str]()
        names = assignment.settings.names()
        accepted = assignment.accepted()
        self.right = {
            function: [
                _alone(_excerpt(path, names[function]), function, names) for path in accepted
            ]
            for function in names
        }
        self.wrong: dict[str, list[str]] = {function: [] for function in names}
        for known in known_mistakes(assignment):
            self.wrong[known.function] += [
                _alone(
                    _as_function(_excerpt(known.path, [variant]), variant, known.function),
                    known.function,
                    names,
                )
                for variant in known.variants
            ]

    def make(self, wrong_functions: int, unknown_share: float = 0) -> Submission:
        while True:
            wrong = self.rng.sample(list(self.right), wrong_functions)
            mistakes = UNKNOWN if self.rng.random() < unknown_share else self.wrong
            pools = [mistakes[name] if name in wrong else self.right[name] for name in self.right]
            if (source := "\n\n".join(map(self.rng.choice, pools)) + "\n") not in self.made:
                self.made.add(source)
                return Submission(source, set(wrong))

    def write_class(self, folder: Path, size: int, unknown_share: float) -> dict[Path, Submission]:
        """Two in five have mistakes, in one function or in two."""
        folder.mkdir()
        made = {
            folder / f"made-up-{index:04}.py": self.make((0, 1, 0, 2, 0)[index % 5], unknown_share)
            for index in range(size)
        }
        for path, submission in made.items():
            path.write_text(submission.source)
        return made


def _alone(source: str, function: str, names: dict[str, list[str]]) -> str:
    """Its own copies of the other functions are renamed, so that they replace none."""
    others = {name for each in names if each != function for name in names[each]}
    return re.sub(r"\w+", lambda word: word[0] + f"_for_{function}" * (word[0] in others), source)


def _as_function(source: str, variant: str, function: str) -> str:
    """A variant may call the mistake that has the function's own name."""
    names = {function: f"{function}_helper", variant: function}
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), source)


def _excerpt(path: Path, names: list[str]) -> str:
    statements = ast.parse(path.read_text()).body
    return "\n".join(ast.unparse(statements[at]) for at in sorted(needed(statements, names)))
