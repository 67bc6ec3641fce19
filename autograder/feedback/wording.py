"""What went wrong in a student's code, in plain words."""

import re

from autograder.common.settings import Limits
from autograder.common.text import clip
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Stopped
from autograder.worker.messages import MAX_FRAMES, Error, Place

_MEANINGS = {
    "NameError": "A name was used that has no value here. Check its spelling and its import.",
    "UnboundLocalError": "A variable was used before it was given a value.",
    "IndexError": "A position was asked for that the list or array does not have.",
    "KeyError": "A key or column was asked for that is not there.",
    "AttributeError": "The object has nothing by that name. Check the spelling and its type.",
    "TypeError": "A value was of the wrong type, or a call had the wrong arguments.",
    "ValueError": "A value was of the right type, but not one that this operation can use.",
    "ZeroDivisionError": "Something was divided by zero.",
    "RecursionError": "A function kept calling itself and never stopped.",
    "ModuleNotFoundError": "That module is not installed here, and is not in your upload.",
    "FileNotFoundError": "Only the files that you hand in are there during grading.",
    "PermissionError": "Graded code cannot use the network, other programs or outside files.",
    "EOFError": "Nobody is there to answer input() during grading.",
    "SystemExit": "The code tried to end the whole program.",
}
# These are tried before _MEANINGS. Each has the built-in class,
# a pattern for "Kind: message", and what it means.
_PARTICULAR_MEANINGS = (
    (
        "TypeError",
        r"object is not callable$",
        "Something that is no function was called. Look for ( ) where [ ] was meant, or for a "
        "variable, anywhere in the file, that has a function's name.",
    ),
    (
        "ValueError",
        r"^NotFittedError",
        "A model was used before it had learned anything. Call its fit method first.",
    ),
    (
        "ValueError",
        r"truth value of .* is ambiguous",
        "A whole array or column was used as one condition. Combine conditions with & and |, or "
        "use .any() or .all().",
    ),
    (
        "ValueError",
        r"values to unpack",
        "The number of names on the left of an = or a for differs from the number of values.",
    ),
    (
        "ValueError",
        r"shape|dimension|broadcast|\dD array|\d+ features|inconsistent numbers of samples",
        "Two arrays' shapes do not fit together, or one is not the shape that is needed.",
    ),
    (
        "RuntimeError",
        r"breakpoint\(\)",
        "Nobody is there to use the debugger during grading. Remove the call to breakpoint().",
    ),
    (
        "OSError",
        r"exception: access violation",
        "The code used memory that is not its own. On Linux that crashes Python with a segfault.",
    ),
    (
        "PermissionError",
        r"multiprocessing",
        "multiprocessing cannot start a process during grading. Use a Pool, a thread or a loop.",
    ),
)


def meaning_of(error: Error) -> str:
    for builtin, pattern, meaning in _PARTICULAR_MEANINGS:
        if error.builtin == builtin and re.search(pattern, f"{error.kind}: {error.message}"):
            return meaning
    return _MEANINGS.get(error.builtin, "")


def headline(error: Error) -> str:
    message = steady(error.message)
    return f"{error.kind}: {message}" if message else error.kind


def what_stopped(stopped: Stopped, limits: Limits) -> str:
    """Completes the sentence 'Your function ...'."""
    if stopped.is_endless:
        return "was stopped in a loop that can never end: it keeps coming back to the same values"
    return {
        "time": "ran out of time and was stopped. Look for a loop that never ends, or a wait",
        "memory": f"asked for more than {limits.memory_mb} MB of memory and was stopped",
        "threads": "started too many threads or processes and was stopped",
        "disk": "wrote too much to disk and was stopped",
        "crash": f"crashed Python ({stopped.detail})",
        "exit": "ended Python, or closed the connection that its result is sent over",
        "garbled": "wrote over the connection that its result is sent over",
    }[stopped.reason]


def own_places(upload: Upload, places: list[Place] | tuple[Place, ...]) -> list[Place]:
    """The last few lines of a stack that are in the student's files, each once."""
    known = [place for place in places if place.file in upload.sources]
    return list(dict.fromkeys(known))[-MAX_FRAMES:]


def where(upload: Upload, place: Place) -> str:
    return clip(upload.place(place.file, place.line), 200)


def line_at(upload: Upload, place: Place) -> str:
    return upload.sources[place.file].line(place.line)


def quoted_lines(upload: Upload, places: list[Place]) -> str:
    return "\n".join(
        f"{where(upload, place)}:\n    {clip(line_at(upload, place), 120)}" for place in places
    )


def steady(text: str) -> str:
    """The text without what changes between runs: addresses and the scratch folder's name."""
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", text)
    return re.sub(r"autograder-\w{8}[/\\]tmp\w{8}", "scratch", text)
