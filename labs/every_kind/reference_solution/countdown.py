"""Count down from the number typed in, then call the dragon named on the command line."""

import sys

if __name__ == "__main__":
    for number in range(int(input()), 0, -1):
        print(number)
    print(f"Fly, {sys.argv[1]}!")
