"""The instructor's waits. `audit` and `build` exit with 0 only if every grade was right."""

import shutil

from benchmarks.bench import AUTOGRADER, ROOT, Bench, compare
from benchmarks.measure import Command, seconds

EDITS = {
    "a check": ("tests/grading/test_capture_85.py", "[9, 1]", "[9, 2]"),
    "a mistake": (
        "reference_solution/mistakes/count_one_short.py",
        "\n\n\ndef ",
        "\n\nEDITED = 1\n\n\ndef ",
    ),
    "a solution": (
        "reference_solution/accepted/worked_example.py",
        "\n\n\ndef ",
        "\n\nEDITED = 1\n\n\ndef ",
    ),
}


def run(bench: Bench) -> None:
    copy = bench.new_folder()
    for part in ("reference_solution", "student_template", "tests/grading"):
        shutil.copytree(ROOT / part, copy / part)
    shutil.copy(ROOT / "assignment.toml", copy)

    def with_empty_cache(*arguments: str) -> Command:
        cache = f"XDG_CACHE_HOME={bench.new_folder()}"
        return ["env", cache, AUTOGRADER, *arguments, "--assignment", copy]

    grade = with_empty_cache("grade", str(bench.work), "--json", str(bench.results))
    first = bench.grading(grade, bench.submissions.make(0))
    compare("The first `grade`, which records the key", [first], bench.unit())
    build = with_empty_cache("build", "--out", str(bench.new_folder()))
    compare("The first `build`", [seconds(build)], bench.unit())
    audit = with_empty_cache("audit")
    compare("The first `audit`", [seconds(audit)], unit := bench.unit())
    for what, (name, old, new) in EDITS.items():
        text = (copy / name).read_text()
        if old not in text:
            raise RuntimeError(f"{name} no longer has the text that the benchmark edits.")
        (copy / name).write_text(text.replace(old, new, 1))
        compare(f"`audit` after editing {what}", [seconds(audit)], unit)
