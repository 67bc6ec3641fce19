"""Model-written: with no main guard."""

import sys

print(*range(int(sys.stdin.read()), 0, -1), f"Fly, {sys.argv[1]}!", sep="\n")
