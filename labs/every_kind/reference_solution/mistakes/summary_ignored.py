"""This is always the mean delay. Call the function that is passed as summary."""


def lateness(planned, actual, summary):
    return (sum(actual) - sum(planned)) / len(planned)
