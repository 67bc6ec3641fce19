"""The rule in labs/pca_pipelines that the labels must come from a PCA."""

import runpy

import pytest
from harness import ROOT

RULES = runpy.run_path(str(ROOT / "labs/pca_pipelines/tests/grading/source_rules.py"))
# The file's other code, and the body of predict(x, y, test).
USED = [
    ("", "return make_pipeline(PCA(), SVC()).fit(x, y).predict(test)"),
    ("", "p = PCA(); m = SVC(); m.fit(p.fit_transform(x), y); return m.predict(test @ q)"),
    ("", "x, test = map(decomposition.PCA().fit(x).transform, (x, test)); return f(x, test)"),
    ("", "steps = []; steps.append(PCA()); return Pipeline(steps).fit(x, y).predict(test)"),
    ("", "out = []\n    for row in PCA().transform(test): out += [near(row)]\n    return out"),
    ("", "def reduce(a): return PCA().transform(a)\n    return near(reduce(test))"),
    ("", "PCA = decomposition.PCA(); return near(PCA.transform(test))"),
    ("", "%time m = PCA()\n    return m"),
    ("from sklearn.decomposition import PCA as P", "return near(P().transform(test))"),
    ("MODEL = make_pipeline(PCA(), SVC())\nprint 'broken'", "return MODEL.predict(test)"),
    ("def make():\n    m = PCA()\n    return m", "return make().predict(test)"),
    ("def train(m, x):\n    m.fit(PCA().transform(x))", "m = SVC(); train(m, x); return m.f(test)"),
    ("def setup():\n    global M\n    M = PCA()", "setup(); return near(M.transform(test))"),
    ("class Mine:\n    def fit(self):\n        self.p = PCA()", "return Mine().predict(test)"),
]
PLAIN = "return SVC().fit(x, y).predict(test)"
UNUSED = [
    ("from sklearn.decomposition import PCA", f"'PCA'; {PLAIN}  # PCA"),
    ("", f"PCA(); {PLAIN}"),
    ("", f"PCA().fit(x); {PLAIN}"),
    ("", f"p = PCA(); p.fit(x); small = p.transform(test); print(small, x); {PLAIN}"),
    ("", f"def reduce(a): return PCA().transform(a)\n    {PLAIN}"),
    ("def reduce(a):\n    return PCA().transform(a)", f"small = reduce(x); {PLAIN}"),
    ("def reduce(a):\n    return PCA().transform(a)", f"reduce(x); {PLAIN}"),
    ("def make():\n    p = PCA()\n    return SVC()", "return make().predict(test)"),
    ("x = model = PCA().transform(data)", "model = SVC(); return model.fit(x, y).predict(test)"),
    ("def predict(x, y, test):\n    return PCA()", PLAIN),
]


@pytest.mark.parametrize(("above", "body"), USED + UNUSED)
def test_a_pca_counts_only_if_the_result_depends_on_it(above, body):
    function = f"def predict(x, y, test):\n    {body}"
    names = RULES["names_behind_result"](function, f"{above}\n{function}\n")
    assert ("PCA" in names) == ((above, body) in USED)
