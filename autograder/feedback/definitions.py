"""Why a function or a name that the student meant to define is not there."""

import difflib
import re

from autograder.common.text import clip, listing
from autograder.feedback import wording
from autograder.report.model import Failure
from autograder.sandbox.program import Program
from autograder.worker.load_messages import Broken
from autograder.worker.messages import Error, Place


class Definitions:
    def __init__(self, program: Program) -> None:
        self.program, self.upload = program, program.upload

    def breach(self, function: str) -> Failure | None:
        """The failure of a part that uses something that `forbid` lists."""
        if function not in self.program.outline.breaches:
            return None
        rule, place = self.program.outline.breaches[function]
        forbidden = listing(self.program.settings.functions[function].forbid, "or")
        return Failure(
            "wrong",
            f"{function} uses {rule} in {self._where(place)}, which is not allowed here.",
            advice=f"Write {function}, and any helper that it calls, without {forbidden}.",
            trace=wording.quoted_lines(self.upload, [place]),
            cause=f"{function} uses {rule}",
        )

    def redefinitions(self, function: str) -> str:
        """Sentences about later lines that replace a name which the part uses."""
        sentences = []
        for each in self.program.outline.redefinitions.get(function, []):
            last = self._where(each.last)
            sentences.append(
                f"{each.name} is defined in {self._where(each.first)} and again in {last}. "
                "The last one counts."
                if each.first
                else f"{last} makes {each.name} a variable, which hides Python's own {each.name}."
            )
        return " ".join(sentences)

    def why_undefined(self, error: Error) -> str:
        """For a NameError: why the line that should have set the name did not."""
        found = re.match(r"name '(\w+)' is not defined", error.message)
        if not found:
            return ""
        for block in self.program.outline.broken:
            if block.name == found[1]:
                place = self._where(block.place)
                return f"{found[1]} has a syntax error in {place}, so it was never defined."
        for stumble in self.program.stumbles.values():
            line = wording.line_at(self.upload, stumble.place)
            if re.search(rf"^(import|from) .*\b{found[1]}\b|^{found[1]} *=", line):
                place = self._where(stumble.place)
                return f"{found[1]} has no value because {place} failed as the file loaded."
        return self._why_unset(found[1])

    def _why_unset(self, name: str) -> str:
        """For a name that is set only under the main guard, or in a `try` that ended early."""
        unset = next(
            (each for each in self.program.outline.conditionals if each.name == name), None
        )
        if not unset:
            return ""
        if unset.block == "main guard":
            return (
                f'{name} gets its value under if __name__ == "__main__":, in '
                f"{self._where(unset.place)}, which does not run during grading. Move imports and "
                "definitions out of that block, and take the rest from the parameters."
            )
        cause = "a line in it failed"
        if unset.failing:
            line = wording.line_at(self.upload, unset.failing)
            cause = f"{clip(line, 80)}, in {self._where(unset.failing)}, failed"
        return (
            f"{name} would get its value in {self._where(unset.place)}, but that try block ended "
            f"early: {cause}. Move what you need out of the try."
        )

    def _where(self, place: Place) -> str:
        return wording.where(self.upload, place)

    def _why_not_code(self, name: str, file: str) -> str:
        """Advice for a definition that is there, but not as code."""
        source = self.upload.sources[file]
        found = re.search(rf"\b(def|class) +{name} *[(:]|^[# ]*{name} *=(?!=)", source.text, re.M)
        if not found:
            return ""
        line = source.text.count("\n", 0, found.start()) + 1
        if (cell := source.cell_at(line)) and cell[1] in source.text_cells:
            return f"It is in {file}, cell {cell[1]}, which is a text cell. Make that a code cell."
        at = self._where(Place(file, line))
        return f"It is in {at}, but inside a comment, a string, a text cell or other code."

    def _file_of(self, part: str) -> str | None:
        settings = self.program.settings
        return self.program.outline.files.get(settings.module_of(part))

    def syntax_error_in(self, function: str) -> Broken | None:
        """The syntax error in a part, unless a whole definition of it comes later."""
        outline, file = self.program.outline, self._file_of(function)
        if self.program.settings.functions[function].script:
            return next((block for block in outline.broken if block.place.file == file), None)
        name = outline.spelled[function]
        # `definitions` lists only those that parse.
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
        """The failure of a part that is not defined, with the likeliest reason."""
        outline, file = self.program.outline, self._file_of(function)
        failure = Failure("missing", f"{file} does not define {function}.", cause=function)
        if not file:
            module = self.program.settings.module_of(function)
            failure.summary = f"{function} belongs in {module}.py, which is not in the upload."
            failure.advice = "Hand in all of your files together."
        if block := self.syntax_error_in(function):
            at = self._where(block.place)
            failure.summary = f"{function} has a syntax error in {at}, so it cannot run."
            failure.trace = f"{wording.quoted_lines(self.upload, [block.place])}\n{block.error}"
            return failure
        if advice := self._why_unset(outline.spelled[function]):
            failure.advice = advice
            return failure
        for name, place, is_top in outline.definitions:
            if name == outline.spelled[function]:
                at = self._where(place)
                failure.advice = (
                    f"Its definition in {at} failed as the file loaded."
                    if is_top
                    else f"It is indented under other code in {at}. Define it at the left margin."
                )
                if file and place.file != file:
                    failure.advice = f"It is in {at}, but belongs in {file}."
                return failure
        taken = {name for names in self.program.settings.names().values() for name in names}
        others = {name.lower(): name for name, _, _ in outline.definitions if name not in taken}
        for near in difflib.get_close_matches(function.lower(), others, n=1):
            failure.advice = f"Did you mean {others[near]} to be {function}? The name must match."
        if file:
            failure.advice = self._why_not_code(function, file) or failure.advice
        return failure
