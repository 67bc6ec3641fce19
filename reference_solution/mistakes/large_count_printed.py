"""The right count is printed, but not returned. Printing shows a value to a person. The code that
called your function gets it only if the function returns it."""

import numpy as np


def average_eigenvalue(mod):
    print(np.sum(mod.singular_values_ > np.mean(mod.singular_values_)))
