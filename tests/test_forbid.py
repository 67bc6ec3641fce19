"""`forbid`: what counts as a part's use of a name, and what does not."""

import pytest
from harness import feedback, grade, write
from toy import toy

from autograder.common.settings import Function, Settings
from autograder.intake.read import read_path
from autograder.worker.load_messages import Survey
from autograder.worker.survey import survey

RULES = ["sorted", ".sort", "sklearn", "numpy.cov", "for", "while"]
HELPER = "def order(x):\n    return sorted(x)\ndef plain(x):\n    return x\n"
# Each breach is on the line that is marked.
BREACHES = [
    "def f(x):\n    return sorted(x)  # sorted",
    "def f(x):\n    return list(map(sorted, x))  # sorted",
    "def f(x, sorted=sorted):  # sorted\n    return sorted(x)",
    "order = sorted  # sorted\ndef f(x):\n    return order(x)",
    "import builtins as b\ndef f(x):\n    return b.sorted(x)  # sorted",
    "from builtins import sorted as s\ndef f(x):\n    return s(x)  # sorted",
    "def f(x):\n    return f'{sorted(x)}'  # sorted",
    "def g(sorted): pass\ndef f(x):\n    return sorted(x)  # sorted",
    "def f(x):\n    x[0].sort()  # .sort",
    "def f(x):\n    list.sort(x)  # .sort",
    "import numpy as n\ndef f(x):\n    return n.cov(x)  # numpy.cov",
    "from numpy import cov as c\ndef f(x):\n    return c(x)  # numpy.cov",
    "from numpy import *\ndef f(x):\n    return cov(x)  # numpy.cov",
    "import numpy\nxp = numpy\ndef f(x):\n    yp = xp\n    return yp.cov(x)  # numpy.cov",
    "def f(x):\n    import os, numpy as n\n    return n.cov(x)  # numpy.cov",
    "try:\n    from sklearn.svm import SVC\nexcept: pass\ndef f(x):\n    return SVC()  # sklearn",
    "import sklearn.svm\nMODEL = sklearn.svm.SVC()  # sklearn\ndef f(x):\n    return MODEL",
    "def f(x):\n    return [y for y in x]  # for",
    "def g(x):\n    while x: pass  # while\ndef h(x): return g(x)\ndef f(x):\n    return h(x)",
    "def f(x):\n    def g():\n        return sorted(x)  # sorted\n    return g()",
    "class f:\n    def a(self): pass\n    def sort(self):\n        self.x.sort()  # .sort",
    "class B:\n    def a(self):\n        while 1: pass  # while\nclass f(B):\n    x = 1",
    "class f(list):\n    def a(self):\n        self.sort()  # .sort",
    "class B:\n    def a(self, x):\n        x.sort()  # .sort\ndef f(x):\n    return B().a(x)",
    "data = [2, 1]\ndata.sort()  # .sort\nf = data[0]",
    "f = 0\nfor x in [1]:  # for\n    f += x",
    "def setup():\n    global f\n    f = sorted([])  # sorted\nf = 1\nsetup()",
    "f = lambda x: sorted(x)  # sorted",
]
THROUGH_A_HELPER = [
    "import helper as h\ndef f(x):\n    return h.order(x)",
    "from helper import *\ndef f(x):\n    return order(x)",
    "from helper import order as f",
]
CLEAN = [
    "def f(x):\n    '''for sorted(x)'''\n    return 'x.sort()'  # while",
    "import sklearn\ndef g(x): return sorted(x)\ndef f(x): return x\nprint(sorted([f(1)]))",
    "def sorted(x): return x\ndef f(x):\n    return sorted(x)",
    "def f(x):\n    sorted = []\n    sorted.append(x)\n    return sorted",
    "def f(sorted):\n    return lambda: sorted",
    "def sort(x): return x\ndef f(x):\n    return sort(x)",
    "from heapq import nsmallest as sorted\ndef f(x):\n    return sorted(1, x)",
    "def f(x): return sorted(x)\ndef f(x): return x",
    "def f(x):\n    def g(): return sorted(x)\n    return x\n    x.sort()",
    "import numpy as np\ndef f(x):\n    return np.covariance, x.cov(), x.sort_values()",
    "import sklearn\ndef f(x: sklearn.base.BaseEstimator): return x",
    "class f:\n    def sort(self): return 1\n    def a(self): return self.sort()",
    "class B:\n    def sort(self): return 1\n    def b(self): sorted([])\n"
    "def f(x):\n    b = B()\n    return b.sort()",
    "import helper\ndef f(x):\n    return helper.plain(x)",
    "N = 1\ndef f(x): return N\nif __name__ == '__main__':\n    for N in sorted([1]): f(N)",
    "import numpy as np\nnp.save('a', sorted([]))\ndef f(x): return np.sum(x)",
    "x = sorted([])\nx = 1\nf = x\nx = sorted([])",
    "def f(x):\n    x = x.next\n    return f(x)",
]


def breach(folder, code, **part):
    settings = Settings(title="", module="m", functions={"f": Function(forbid=RULES, **part)})
    upload = read_path(write(folder, {"m.py": code, "helper.py": HELPER}), settings)
    found = survey(Survey(upload, settings)).breaches.get("f")
    return found and (found[0], found[1].file, found[1].line)


@pytest.mark.parametrize("code", BREACHES)
def test_a_breach_is_found_at_its_line(code, tmp_path):
    above, _, below = code.partition("  # ")
    assert breach(tmp_path, code) == (below.split("\n")[0], "m.py", above.count("\n") + 1)


@pytest.mark.parametrize("code", THROUGH_A_HELPER)
def test_helper_modules_are_followed(code, tmp_path):
    assert breach(tmp_path, code) == ("sorted", "helper.py", 2)


@pytest.mark.parametrize("code", CLEAN)
def test_what_the_part_does_not_use_is_no_breach(code, tmp_path):
    assert breach(tmp_path, code) is None


def test_a_script_uses_its_main_guard_and_what_that_calls(tmp_path):
    code = "def a(): sorted([])\ndef b(): [].sort()\nif __name__ == '__main__':\n    b()\n"
    assert breach(tmp_path, code, script=True) == (".sort", "m.py", 2)


def test_a_breach_costs_the_points_of_right_answers(folder):
    assignment = toy(folder / "toy")
    with (assignment / "assignment.toml").open("a") as settings:
        settings.write('forbid = ["sum"]\n')
    write(folder, {"a.py": "def double(x):\n    return sum([x, x])\n"})
    results = grade(folder / "a.py", cwd=assignment).results
    assert results["score"] == 0
    assert "double uses sum in a.py, line 2" in feedback(results)
