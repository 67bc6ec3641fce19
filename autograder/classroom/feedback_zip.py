"""feedback.zip: each page under the name by which the LMS gives it to the right submission."""

import io
import zipfile
from pathlib import Path

from autograder.classroom.folder import page_file
from autograder.classroom.run import Work
from autograder.classroom.student_result import Row


def feedback_zip(works: list[Work], rows: list[Row], out: Path) -> bytes:
    """A page that only reports the grader's fault is left out."""
    scored = {row.name for row in rows if row.outcome.score is not None}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for work in works:
            members = work.names[: len(work.submission.people)]  # A team's own name comes last.
            if work.submission.return_as and scored.issuperset(members):
                member = zipfile.ZipInfo(work.submission.return_as)  # With a fixed date.
                member.external_attr = 0o644 << 16
                page = (out / page_file(work.names[-1])).read_bytes()
                archive.writestr(member, page, zipfile.ZIP_DEFLATED)
    return content.getvalue()
