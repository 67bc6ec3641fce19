"""`autograder build`"""

import argparse

from autograder.authoring.assignment import find_assignment
from autograder.authoring.audit import audit
from autograder.authoring.zips import gradescope_zip, student_kit
from autograder.commands.audit import conclusion, print_findings
from autograder.common.files import write_atomically
from autograder.report.model import total


def run(options: argparse.Namespace) -> int:
    assignment = find_assignment(options.assignment)
    outcome = audit(assignment)
    if not outcome.passed:
        print_findings([finding for finding in outcome.findings if finding.misses])
        print(f"{conclusion(outcome)} Nothing was built.")
        return 1
    autograder, kit = options.out / "autograder.zip", options.out / "student-kit.zip"
    contents = gradescope_zip(assignment, outcome.key), student_kit(assignment, outcome.kit_key)
    for path, content in zip((autograder, kit), contents, strict=True):
        write_atomically(path, content)
    points = total(outcome.findings[0].results)[1] + assignment.settings.file_points()
    print(f"""{conclusion(outcome)}

Built {autograder} (key {outcome.key.fingerprint}) and {kit}.

Next:
1. In Gradescope, create a Programming Assignment and enter {points:g} as its autograder points.
2. Under Configure Autograder, upload {autograder.name}. It holds the solution: keep it private.
3. Test the autograder there with {assignment.reference.name} from reference_solution.
4. Give students {kit.name}.""")
    return 0
