"""Doing once, in the nursery, what each worker would otherwise do afresh on first use.

Libraries put off imports, look for plug-ins and fill caches until they are first called. A worker
lives for a fraction of a second, so that would be a good part of its time.
"""

import sys
from contextlib import suppress
from importlib import import_module

from autograder.values import codec

ROUNDS = 10  # Python speeds a function up once it has run a few times.


def warm_up() -> None:
    import_module("autograder.worker.editor")
    with suppress(Exception):  # Only time is lost if a later version of a library objects.
        for _ in range(ROUNDS):
            sample = [{"a": (1.5, "text")}, _use_scikit_learn()]
            codec.decode(codec.encode(sample), live=True)


def _use_scikit_learn() -> object:
    if not (preprocessing := sys.modules.get("sklearn.preprocessing")):
        return None
    model = preprocessing.StandardScaler()
    return model, model.fit_transform(sys.modules["numpy"].eye(3))
