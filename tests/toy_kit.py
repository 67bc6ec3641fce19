"""The toy assignment's kit, which is quicker to build and to run than Program 11's."""

from harness import AUTOGRADER, succeed, unzip
from toy import toy


def toy_kit(once, folder):
    built = once("toy-kit", lambda out: succeed(AUTOGRADER, "build", cwd=toy(out)))
    return unzip(built / "dist" / "student-kit.zip", folder / "kit")
