"""A hint follows what code does, not how it is written, and is never a guess."""

import pytest
from harness import (
    AUTOGRADER,
    feedback,
    mistakes,
    read_results,
    replacing,
    scores,
    succeed,
    write,
)

TERMS = "for i in range(numComponents):\n    out {}\nreturn out"
TERM = "img[i] * mod.components_[i]"
LOOP = """
    total = 0
    for count, part in enumerate({parts}, {start}):
        total {add} part
        if total > {level}:
            return count
"""
SHARES = "mod.singular_values_**2 / sum(mod.singular_values_**2)"


def loop(parts=SHARES, start=1, add="+=", level=0.85, then=""):
    return "capture_85", LOOP.format(parts=parts, start=start, add=add, level=level) + f"    {then}"


# Model-written, each in another style than the catalogue's. Those with `img[i]` take a projection.
REWRITTEN = {
    "mean_changed_in_place": ("approx_digits", "out = mod.mean_\n" + TERMS.format(f"+= {TERM}")),
    "mean_left_out": ("approx_digits", "out = np.zeros(64)\n" + TERMS.format(f"+= {TERM}")),
    "only_last_term": (
        "approx_digits",
        "out = mod.mean_\n" + TERMS.format(f"= mod.mean_ + {TERM}"),
    ),
    "count_ignored": ("approx_digits", "return list(mod.inverse_transform([img])[0])"),
    "pixels_tidied": (
        "approx_digits",
        "return right_approx_digits(mod, img, numComponents).clip(0, 16)",
    ),
    "count_one_short": loop(start=0),
    "other_threshold": loop(level=0.95),
    "total_not_accumulated": loop(add="="),
    "threshold_never_reached": loop(level=85, then="return count"),
    "variance_against_threshold": loop("mod.explained_variance_", level=85, then="return count"),
    "count_printed": ("capture_85", "print(f'It takes {right_capture_85(mod)} components.')"),
    "true_eigenvalues": (
        "average_eigenvalue",
        "values = [v * v for v in mod.singular_values_]\n"
        "return float(len([v for v in values if v > sum(values) / len(values)]))",
    ),
    "grouped_by_label": (
        "select_data",
        "return tuple(zip(*[(x, y) for k in labels for x, y in zip(data, target) if y == k]))",
    ),
    "two_components_only": (
        "run_pca",
        "m = PCA(2, svd_solver='full').fit(xes)\nreturn m, m.transform(xes)",
    ),
    "standardised_first": (
        "run_pca",
        "sd = xes.std(0) + (xes.std(0) == 0)\nreturn right_run_pca((xes - xes.mean(0)) / sd)",
    ),
    "shared_model": (
        "run_pca",
        "m = globals().setdefault('kept', PCA())\nreturn m.fit(xes), m.transform(xes)",
    ),
    "whitened": ("run_pca", "m = PCA(whiten=True).fit(xes)\nreturn [m, m.transform(xes).tolist()]"),
}
UNKNOWN = {
    "another threshold": loop(level=0.7),
    "always None": loop(level=85),
    "printing something else": ("capture_85", "print(-7)"),
    "always raising": ("average_eigenvalue", "return mod.eigenvalues_"),
    "sometimes one short": ("capture_85", "n = right_capture_85(mod)\nreturn n - (n < 12)"),
    "half the mean": (
        "approx_digits",
        "return right_approx_digits(mod, img, numComponents) - mod.mean_ / 2",
    ),
    "reversed rows": (
        "select_data",
        "return [x[::-1] for x in right_select_data(data, target, labels)]",
    ),
    "three components": ("run_pca", "m = PCA(min(3, *xes.shape))\nreturn m, m.fit_transform(xes)"),
}
# By the kind of diagnosis. They need Program 11, which test_diagnosis.py does not grade.
DIAGNOSED = {
    "refitted": (
        "average_eigenvalue",
        "return int(np.exp(mod.fit(np.eye(3)).singular_values_[0]))",
    ),
    "variable": ("select_data", "keep = np.isin(target, labels)\nreturn data[keep], data[keep]"),
    "attribute": (
        "average_eigenvalue",
        "return int(np.sum(mod.singular_values_ > mod.mean_.mean()))",
    ),
}
# Each constant is worked out only once, as diagnosis calls a wrong function hundreds of times.
DIGITS = """
from sklearn.datasets import load_digits
once = lambda name, make: globals().get(name) or globals().setdefault(name, make())
x, y = once("digits", lambda: load_digits(return_X_y=True))
fit = lambda rows: (PCA().fit(rows), PCA().fit_transform(rows))
fitted = lambda rows: once(str(len(rows)), lambda: fit(rows))
"""
CONSTANTS = {
    "select_data": DIGITS + "return x[y < 2], y[y < 2]",
    "run_pca": DIGITS + "return fitted(x if len(xes) == 1797 else x[y < 2])",
    "capture_85": "return 2 if len(mod.singular_values_) == 18 else 17",
    "average_eigenvalue": "return 23",
    "approx_digits": DIGITS + "return right_approx_digits(fitted(x)[0], x[1068], numComponents)",
}


@pytest.fixture(scope="module")
def results_of(once):
    def grade_all(folder):
        cases = REWRITTEN | UNKNOWN | DIAGNOSED
        cases |= {name: (name, body) for name, body in CONSTANTS.items()}
        files = {f"{name.replace(' ', '_')}.py": replacing(*case) for name, case in cases.items()}
        succeed(AUTOGRADER, "grade-class", write(folder / "class", files), "--out", folder / "out")

    folder = once("hints", grade_all) / "out/results"
    return lambda name: read_results(folder / f"{name.replace(' ', '_')}.json")


@pytest.mark.parametrize("name", REWRITTEN)
def test_a_rewritten_mistake_gets_its_hint(name, results_of):
    assert mistakes(results_of(name)) == {name}


@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unknown_mistake_gets_the_comparison_and_no_hint(name, results_of):
    results = results_of(name)
    assert (mistakes(results), scores(results)[UNKNOWN[name][0]] < 6) == (set(), True)
    assert "Call:" in feedback(results)
    assert "Expected:" in feedback(results) or name == "always raising"


@pytest.mark.parametrize("kind", DIAGNOSED)
def test_a_slip_that_is_no_known_mistake_is_diagnosed(kind, results_of):
    found = [test["extra_data"].get("diagnosis") for test in results_of(kind)["tests"]]
    assert {each["kind"] for each in found if each} == {kind}


@pytest.mark.parametrize("function", CONSTANTS)
def test_the_handouts_answers_as_constants_earn_at_most_a_quarter(function, results_of):
    assert 0 < scores(results_of(function))[function] <= 1.5
