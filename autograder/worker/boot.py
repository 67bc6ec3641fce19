"""The first code of a new interpreter, run by path: it sets the import path and hands over."""

import json
import os
import stat
import sys


def _within_reach(folder: str) -> str:
    """A path to the folder that still works once root has become an unprivileged user.

    An interpreter or environment may lie inside root's closed home folder. A descriptor that
    is opened now gives access to this folder, without opening up the folders above it.
    """
    above = os.path.realpath(folder)
    while above != "/":
        above = os.path.dirname(above)
        if not os.stat(above).st_mode & stat.S_IXOTH:
            return f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
    return folder


def main() -> None:
    role, engine_parent, *libraries = json.loads(sys.argv.pop())
    if role == "nursery" and os.geteuid() == 0:
        reachable = {folder: _within_reach(folder) for folder in libraries}
        libraries = list(reachable.values())
        for module in list(sys.modules.values()):
            if hasattr(module, "__path__"):
                parts = map(os.path.split, module.__path__)
                module.__path__ = [os.path.join(reachable.get(a, a), name) for a, name in parts]
    # The engine's parent may be a folder of students' files, so only the engine comes from it.
    sys.path[:] = [engine_parent]
    __import__("autograder")
    sys.path[:] = libraries
    __import__(f"autograder.worker.{role}", fromlist=["main"]).main()


if __name__ == "__main__":
    main()
