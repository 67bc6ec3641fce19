"""Reading one file as Python source, or saying why it cannot be."""

import re
from pathlib import PurePosixPath

from autograder.common.errors import UploadError
from autograder.common.text import decode
from autograder.intake.notebook import (
    MAX_SOURCE_BYTES,
    Written,
    looks_like_notebook,
    read_notebook,
    read_script,
)
from autograder.intake.upload import Source
from autograder.intake.walk import File

MAX_NOTEBOOK_BYTES = 50 * 2**20

_CLAIMS_CODE = re.compile(r"\.(pyw?|ipynb)(\.txt|\.json)?$", re.I)
_KIT_SCRIPT = '"""Check your work the way Gradescope will.'  # How the kit's check.py starts.
_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a Word or other office file, or a damaged zip",
    b"\xd0\xcf\x11\xe0": "a Word or other office file",
    b"{\\rtf": "a rich text (RTF) file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "an archive that is not a zip",
    b"Rar!": "an archive that is not a zip",
    b"7z\xbc\xaf": "an archive that is not a zip",
}


def claims_code(name: str) -> bool:
    """Whether the name ends as that of a Python file or a notebook does."""
    return bool(_CLAIMS_CODE.search(name))


def read_source(file: File) -> tuple[Source, Written] | None:
    """None for prose, data or check.py. Raises UploadError for a binary or damaged file."""
    is_code = claims_code(file.name)
    if file.size > MAX_NOTEBOOK_BYTES:
        raise UploadError(f"{file.name} is too large: over {MAX_NOTEBOOK_BYTES >> 20} MB.")
    content = file.read()
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            raise UploadError(f"{file.name} is {kind}, not Python code.")
    text = decode(content)
    del content  # It may be 50 MB.
    if text.count("\0") > len(text) // 4:
        raise UploadError(f"{file.name} is not plain text. Save it again as UTF-8.")
    if is_code and not text.strip():
        raise UploadError(f"{file.name} is empty.")
    is_named_notebook = file.name.lower().endswith(".ipynb")
    if looks_like_notebook(text) or (is_named_notebook and re.match(r"\s*[{<]", text)):
        try:
            source, written = read_notebook(text)
        except ValueError as error:
            raise UploadError(f"{file.name} is a damaged notebook: {error}.") from error
    elif text.startswith(_KIT_SCRIPT) or not (is_code or re.search(r"^(def|class) \w", text, re.M)):
        return None
    elif len(text) > MAX_SOURCE_BYTES:
        source, written = Source(text), {}  # Refused below, without being searched for cells.
    else:
        source, written = read_script(text)
    if len(source.text) > MAX_SOURCE_BYTES:
        raise UploadError(f"{file.name} is too large: over {MAX_SOURCE_BYTES >> 20} MB of code.")
    return source, written


def with_written_files(
    name: str, source: Source, written: Written, taken: set[str]
) -> tuple[dict[str, Source], dict[str, bytes]]:
    """A source and the modules that its %%writefile cells make, and the data that they make."""
    sources, data = {name: source}, {}
    for target, text in written.items():
        path = PurePosixPath(name).parent / target
        if path.suffix != ".py":
            data[str(path)] = text.encode()
            continue
        if str(path) in taken:  # Both may be the work, so both are candidates.
            path = path.with_name(f"{path.stem} (from {PurePosixPath(name).name}).py")
        sources[str(path)] = Source(text, written_by=name)
    return sources, data
