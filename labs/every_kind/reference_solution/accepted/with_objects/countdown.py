"""Model-written: with argparse, and an exit status."""

import argparse
import sys


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("dragon")
    dragon = parser.parse_args().dragon
    for number in reversed(range(int(input()))):
        print(number + 1)
    print(f"Fly, {dragon}!")
    return 0


if __name__ == "__main__":
    sys.exit(main())
