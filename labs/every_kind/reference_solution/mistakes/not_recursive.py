"""The total is right, but the handout asks for a function that calls itself on each inner crate."""


def crate_weight(crate):
    # A comment that says crate_weight(item) is not a call.
    total, rest = 0, list(crate)
    while rest:
        item = rest.pop()
        if isinstance(item, list):
            rest += item
        else:
            total += item
    return total
