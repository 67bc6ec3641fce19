import io
import zipfile
from dataclasses import dataclass, field

from harness import FUNCTIONS, feedback, mistakes, scores

NOTHING = dict.fromkeys(FUNCTIONS, 0)
# Every runaway case ends by itself, should its guard fail.
LONG = "__import__('time').process_time() < 200"


@dataclass
class Scenario:
    name: str
    files: dict | str | bytes  # Or just the content of p11.py.
    says: str | tuple = ()
    scores: dict = field(default_factory=dict)  # Of the functions that do not get all 6 points.

    def upload(self, targets=None):
        files = self.files if isinstance(self.files, dict) else {"p11.py": self.files}
        return {
            name: each.replace("TARGETS", repr(targets)) if isinstance(each, str) else each
            for name, each in files.items()
        }

    def verify(self, results):
        words = feedback(results)
        assert not results["extra_data"]["grader_fault"], words
        expected = dict.fromkeys(FUNCTIONS, 6) | self.scores
        assert scores(results) == expected, words
        assert results["score"] == sum(expected.values())
        assert sum(test["max_score"] for test in results["tests"]) == 30
        for phrase in [self.says] if isinstance(self.says, str) else self.says:
            assert phrase in words
        assert mistakes(results) == set()
        assert not any("<script" in part["output"] for part in (results, *results["tests"]))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
