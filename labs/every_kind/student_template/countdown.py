"""Count down from the number typed in, then call the dragon named on the command line."""

import sys

if __name__ == "__main__":
    raise NotImplementedError
