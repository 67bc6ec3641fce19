"""`autograder build`"""

import argparse

from autograder.authoring.assignment import find_assignment
from autograder.authoring.audit import audit
from autograder.authoring.requirements import for_gradescope, installs_unused_libraries
from autograder.authoring.solutions import reference_upload
from autograder.authoring.zips import code_left_out, gradescope_zip, student_kit
from autograder.commands.audit import conclusion, print_findings, remarks
from autograder.common.files import write_atomically
from autograder.common.text import listing, printable
from autograder.common.versions import differing, gradescope_versions, installed_versions


def run(options: argparse.Namespace) -> int:
    assignment = find_assignment(options.assignment)
    outcome = audit(assignment)
    if not outcome.passed:
        print_findings([finding for finding in outcome.findings if finding.misses], outcome.points)
        print(f"{conclusion(outcome)} Nothing was built.")
        return 1
    autograder, kit = options.out / "autograder.zip", options.out / "student-kit.zip"
    contents = gradescope_zip(assignment, outcome.key), student_kit(assignment, outcome.kit_key)
    for path, content in zip((autograder, kit), contents, strict=True):
        write_atomically(path, content)
    points = outcome.points + assignment.settings.file_points()
    reference_files = printable(listing(list(reference_upload(assignment).sources)))
    print(remarks(outcome))
    if left_out := code_left_out(assignment):
        print(
            f"Not in the kit: {printable(listing(left_out))}. To ship code from student_template/, "
            "import it in the template or name it in the handout."
        )
    if installs_unused_libraries(assignment, outcome.key):
        print(
            "Gradescope will install the data libraries, since students may import them. To leave "
            "them out, put `libraries = []` at the top of assignment.toml."
        )
    pinned = gradescope_versions(for_gradescope(assignment, outcome.key))
    if others := differing(installed_versions(), pinned):
        print(
            f"The audit ran on this computer's versions, and Gradescope has {listing(others)}. "
            "Its image is built only if the reference earns full marks there too."
        )
    print(f"""{conclusion(outcome)}

Built {autograder} (key {outcome.key.fingerprint}) and {kit}.

Next:
1. In Gradescope, create a Programming Assignment and enter {points:g} as its autograder points.
2. Under Configure Autograder, upload {autograder.name}. It holds the solution: keep it private.
3. Test the autograder there with {reference_files} from reference_solution.
4. Give students {kit.name}.""")
    return 0
