from fractions import Fraction as Ratio  # noqa: F401

import pytest

from autograder.common.errors import GraderFault
from autograder.inputs import RECIPES, from_source

RECIPE_STARTS = {
    "Ratio(1, 3)": ["from fractions import Fraction as Ratio"],
    "np.ones(2) * len(load_iris().target)": [
        "import numpy as np",
        "from sklearn.datasets import load_iris",
    ],
    "import math\nnp = math.pi\n[np * n for n in range(2)]": [],
    "StandardScaler().fit([[1], [5]]).mean_": ["from sklearn.preprocessing import StandardScaler"],
    "'np.array and PCA( in a string'": [],
}


def own_helper():
    return 1


@pytest.mark.parametrize("source", RECIPE_STARTS)
def test_a_recipe_has_just_the_imports_that_it_needs(source):
    from_source(source)
    assert "\n".join([*RECIPE_STARTS[source], source]) in RECIPES.values()


@pytest.mark.parametrize("name", ["own_helper", "no_such_name"])
def test_a_name_that_students_could_not_import_is_refused(name):
    with pytest.raises(GraderFault, match=f"does not know {name}"):
        from_source(f"{name}()")
