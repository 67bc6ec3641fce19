"""Model-written."""

KM_IN_A_LEAGUE = 5


def to_leagues(km):
    return km / KM_IN_A_LEAGUE
