"""The first departure is missing. Yield the time before you add the gap."""


def departures(first, gap):
    while True:
        first += gap
        yield first
