"""Reading Gradescope's submission_metadata.yml one entry at a time, since it can be huge."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timezone
from typing import IO, Any

import yaml
from dateutil import parser as dates

from autograder.classroom.export import Export
from autograder.classroom.roster import Person, Submission
from autograder.classroom.times import instant
from autograder.common.metadata import at, listed_at, number
from autograder.common.text import decode
from autograder.deploy.rules import EarlierAttempt

METADATA = "submission_metadata.yml"
_ENTRY = re.compile(rb"\W{0,4}submission_\d+\W?:")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def submissions(export: Export, items: list[str]) -> tuple[list[Submission], list[str]]:
    """Each person's latest submission, and the items that are nobody's."""
    unclaimed = set(items) - {METADATA}
    found: list[Submission] = []
    latest: dict[object, tuple[float, Submission, Person]] = {}
    with export.stream(METADATA) as stream:
        for folder, entry in _entries(stream):
            if not (people := [_person(each, folder) for each in listed_at(entry, ":submitters")]):
                if folder not in unclaimed:
                    note = "The export has neither a name nor files for this entry."
                    found.append(Submission([Person(folder)], notes=[note], is_attributed=False))
                continue
            submission = _submission(entry)
            if folder in unclaimed:
                submission.items = [(folder, folder)]
                unclaimed.remove(folder)
            else:
                submission.notes.append(f"The export has no folder {folder}.")
            found.append(submission)
            time = submission.time.timestamp() if submission.time else -math.inf
            for person in people:
                who = person.email.casefold() or person
                if who not in latest or time >= latest[who][0]:
                    latest[who] = time, submission, person
    for _, submission, person in latest.values():
        submission.people.append(person)
    return [submission for submission in found if submission.people], sorted(unclaimed)


def _person(submitter: Any, folder: str) -> Person:
    sid, name, email = (str(at(submitter, key) or "") for key in (":sid", ":name", ":email"))
    return Person(sid or email or folder, name, email)


def _submission(entry: Any) -> Submission:
    score = number(at(entry, ":score"))
    checks = [number(at(test, "score")) or 0 for test in listed_at(at(entry, ":results"), "tests")]
    history = [
        # Only what counting needs is kept, since whole results would fill the memory.
        EarlierAttempt(
            time, number(at(each, ":score")), {"extra_data": at(each, ":results", "extra_data")}
        )
        for each in listed_at(entry, ":history")
        if (time := _time(at(each, ":created_at")))
    ]
    return Submission(
        [],
        time=_time(at(entry, ":created_at")),
        gradescope_score=score,
        gradescope_checks=round(sum(checks), 6) if checks else score,
        history=history,
    )


def _time(text: Any) -> datetime | None:
    try:
        return instant(dates.parse(str(text)), timezone.utc)
    except (ValueError, OverflowError):
        return None


def _entries(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    anchors: dict[str, Any] = {}
    for text in _entry_texts(stream):
        with suppress(yaml.YAMLError, TypeError):  # Its folder is then graded as nobody's.
            events = yaml.parse(text, _LOADER)
            start = next(event for event in events if isinstance(event, yaml.NodeEvent))
            if isinstance(entries := _value(start, events, anchors), dict):
                yield from entries.items()


def _entry_texts(stream: IO[bytes]) -> Iterator[str]:
    """The file, cut before each top-level `submission_N:`."""
    lines: list[bytes] = []
    for line in stream:
        if _ENTRY.match(line) and lines:
            yield decode(b"".join(lines))
            lines.clear()
        if (lines or _ENTRY.match(line)) and line.rstrip() not in (b"...", b"---"):
            lines.append(line)
    if lines:
        yield decode(b"".join(lines))


def _value(event: Any, events: Iterator[Any], anchors: dict[str, Any]) -> Any:
    """Build a value from the parser's events, which yaml.load cannot do for one entry alone.

    An alias may refer to an earlier entry. Every scalar stays text, so that 0123 keeps its zero.
    """
    value: Any
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(str(event.anchor))
    if isinstance(event, yaml.ScalarEvent):
        value = None if not event.style and event.value in ("~", "null") else event.value
    else:
        value = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            value.append(_value(inner, events, anchors))
        if isinstance(event, yaml.MappingStartEvent):
            value = dict(zip(value[::2], value[1::2], strict=True))
    if event.anchor:
        anchors[event.anchor] = value
    return value
