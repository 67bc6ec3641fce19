"""The count goes down to 0. It should stop at 1."""

import sys

for number in range(int(input()), -1, -1):
    print(number)
print(f"Fly, {sys.argv[1]}!")
