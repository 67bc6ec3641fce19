"""Check your work the way Gradescope will.

    python check.py [FILE] [--json FILE] [--html FILE] [--watch]

In a notebook cell:  %run check.py
"""

import sys
from importlib import import_module, util
from pathlib import Path

KIT = Path(__file__).resolve().parent
NEEDED = (
    *("bs4", "gradescope_utils", "matplotlib", "msgspec", "numpy", "pandas", "PIL"),
    *("platformdirs", "psutil", "pytest", "rich", "sklearn", "watchfiles"),
)


def main() -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        print("check.py needs Python 3.10 or newer.", file=sys.stderr)
        return 2
    # Your own files may have a library's name, so this folder is searched for the checker only.
    original = list(sys.path)
    elsewhere = [entry for entry in original if Path(entry).resolve() not in (KIT, Path.cwd())]
    try:
        sys.path[:] = elsewhere
        if missing := [name for name in NEEDED if not util.find_spec(name)]:
            install = f'"{sys.executable}" -m pip install -r "{KIT / "requirements.txt"}"'
            print(
                f"Not installed: {', '.join(missing)}. Run this first:\n{install}", file=sys.stderr
            )
            return 2
        if not (KIT / "autograder").is_dir():
            print("Unzip the whole kit, and keep check.py in its folder.", file=sys.stderr)
            return 2
        sys.path[:] = [str(KIT), *elsewhere]
        import_module("autograder")
        sys.path[:] = elsewhere
        return int(import_module("autograder.deploy.in_kit").main(KIT, sys.argv[1:]))
    finally:
        sys.path[:] = original


if __name__ == "__main__":
    status = main()
    if "IPython" not in sys.modules:  # A notebook would show an exit as an error.
        sys.exit(status)
