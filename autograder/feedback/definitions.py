"""Why a function or a name that the student meant to define is not there."""

import difflib
import re

from autograder.feedback import wording
from autograder.report.model import Failure
from autograder.sandbox.program import Program
from autograder.worker.load_messages import Broken
from autograder.worker.messages import Error


class Definitions:
    def __init__(self, program: Program) -> None:
        self.program, self.upload = program, program.upload

    def unwritten(self, function: str) -> Failure:
        failure = Failure("missing", f"{function} is not written yet.", cause=function)
        places = [at for name, at, _ in self.program.outline.definitions if name == function]
        if len(places) > 1:
            last = wording.where(self.upload, places[-1])
            failure.advice = f"It is defined more than once, and the last, in {last}, counts."
        return failure

    def why_undefined(self, error: Error) -> str:
        found = re.match(r"name '(\w+)' is not defined", error.message)
        if not found:
            return ""
        for block in self.program.outline.broken:
            if block.name == found[1]:
                place = wording.where(self.upload, block.place)
                return f"{found[1]} has a syntax error in {place}, so it was never defined."
        for stumble in self.program.stumbles.values():
            line = wording.line_at(self.upload, stumble.place)
            if re.search(rf"^(import|from) .*\b{found[1]}\b|^{found[1]} *=", line):
                place = wording.where(self.upload, stumble.place)
                return f"{found[1]} has no value because {place} failed as the file loaded."
        if found[1] in self.program.outline.guarded:
            return (
                f'{found[1]} gets its value under if __name__ == "__main__":, which does not run '
                "during grading. Move imports to the top, and take the rest from the parameters."
            )
        return ""

    def file_of(self, part: str) -> str | None:
        settings = self.program.settings
        return self.program.outline.files.get(settings.functions[part].module or settings.module)

    def syntax_error_in(self, function: str) -> Broken | None:
        """The syntax error in a part, unless a whole definition of it comes later."""
        outline, file = self.program.outline, self.file_of(function)
        if self.program.settings.functions[function].script:
            return next((block for block in outline.broken if block.place.file == file), None)
        name = outline.spelled[function]
        whole = [at for each, at, is_top in outline.definitions if each == name and is_top]
        return next(
            (
                block
                for block in outline.broken
                if block.name == name
                and (block.place.file == file or not whole)
                and all(block.place.line > at.line for at in whole if at.file == file)
            ),
            None,
        )

    def missing(self, function: str) -> Failure:
        outline, file = self.program.outline, self.file_of(function)
        failure = Failure("missing", f"{file} does not define {function}.", cause=function)
        if not file:
            module = (
                self.program.settings.functions[function].module or self.program.settings.module
            )
            failure.summary = f"{function} belongs in {module}.py, which is not in the upload."
        if block := self.syntax_error_in(function):
            at = wording.where(self.upload, block.place)
            failure.summary = f"{function} has a syntax error in {at}, so it cannot run."
            failure.trace = f"{wording.quoted_lines(self.upload, [block.place])}\n{block.error}"
            return failure
        for name, place, is_top in outline.definitions:
            if name == outline.spelled[function]:
                at = wording.where(self.upload, place)
                failure.advice = (
                    f"Its definition in {at} failed as the file loaded."
                    if is_top
                    else f"It is indented under other code in {at}. Define it at the left margin."
                )
                return failure
        taken = {name for names in self.program.settings.names().values() for name in names}
        others = {name.lower(): name for name, _, _ in outline.definitions if name not in taken}
        for near in difflib.get_close_matches(function.lower(), others, n=1):
            failure.advice = f"Did you mean {others[near]} to be {function}? The name must match."
        return failure
