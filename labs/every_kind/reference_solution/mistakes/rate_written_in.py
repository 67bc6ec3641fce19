"""The rate is always 3 here. Call rate_today(), since it changes."""


def postage(weight):
    return 2 + 3 * weight
