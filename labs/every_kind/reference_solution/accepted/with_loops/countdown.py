"""Model-written."""

import sys

n = int(input())
while n > 0:
    print(n)
    n = n - 1
print("Fly, " + sys.argv[1] + "!")
