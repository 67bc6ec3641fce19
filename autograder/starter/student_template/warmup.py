"""
Name:
Email:
Resources:
"""


def median(values):
    """The middle value once they are in order, or the mean of the two middle ones."""
    raise NotImplementedError


def rescale(values):
    """The values shifted and scaled so that the smallest is 0 and the largest is 1."""
    raise NotImplementedError


if __name__ == "__main__":
    print(median([5, 1, 3]))
