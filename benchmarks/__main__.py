"""python3 start.py benchmark [PART ...] [--seed N]. It needs Linux, and a quiet machine."""

import argparse
import os
import tempfile
from pathlib import Path

from autograder.common.versions import installed_versions
from benchmarks import authoring, classroom, kinds, one_file, saving
from benchmarks.bench import CORES, Bench

PARTS = {
    "single": one_file.run,
    "saving": saving.run,
    "authoring": authoring.run,
    "class": classroom.run,
    "kinds": kinds.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="start.py benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=2027, help="chooses the submissions")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{len(CORES)} cores, {installed_versions()}, seed {options.seed}\n")
    print("| Work | Ours | Baseline | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        bench = Bench(Path(folder), options.seed)
        for part in options.parts or PARTS:
            PARTS[part](bench)


main()
