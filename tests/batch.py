"""Grading many uploads in one `grade-class` run, which costs far less than a run for each."""

from harness import AUTOGRADER, read_results, succeed, write


def results_by_name(once, label, make_assignment, uploads):
    """`uploads` has each one's files by its name. make_assignment(folder) writes the assignment."""

    def grade_all(folder):
        make_assignment(folder / "assignment")
        for number, files in enumerate(uploads.values()):
            write(folder / "class" / f"s{number}", files)
        command = ("grade-class", folder / "class", "--out", folder / "out", "--jobs", 1)
        succeed(AUTOGRADER, *command, cwd=folder / "assignment")

    out = once(label, grade_all) / "out/results"
    return {name: read_results(out / f"s{number}.json") for number, name in enumerate(uploads)}
