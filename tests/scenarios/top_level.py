"""Code outside the functions, and code that does not parse."""

from harness import RIGHT, replacing

from scenarios.scenario import LONG, Scenario

# The calls of the course's example, with its two errors.
EXAMPLE = """
from sklearn import datasets
import matplotlib.pyplot as plt
digits = datasets.load_digits()
all_mod, all_proj = run_pca(digits.data)
plt.scatter(all_proj[:, 0], all_proj[:, 1], cmap=plt.cm.get_cmap('rainbow', 10))
plt.show()
print(answer.captures85(all_mod))
plt.imshow(approx_digits(all_mod, all_proj[1068], numComponents=4).reshape(8, 8))
plt.show()
"""
TROUBLE = {
    "input": ("name = input('Name? ')", "EOFError"),
    "sys.exit": ("import sys; sys.exit(1)", "SystemExit"),
    "os._exit": ("import os; os._exit(0)", "SystemExit"),
    "a missing CSV": ("table = np.loadtxt('digits.csv')", "FileNotFoundError"),
    "a missing library": ("import not_installed", "ModuleNotFoundError"),
    "a crash": ("import ctypes; ctypes.string_at(0)", "crashed Python"),
    "a syntax error": ("print 'hello'", "SyntaxError"),
}
PLACES = {"before": "def select_data", "between": "def capture_85", "after": "# end"}


def placed(name, code, says, place):
    source = (RIGHT + "# end\n").replace(PLACES[place], f"{code}\n{PLACES[place]}")
    line = source.splitlines().index(code.splitlines()[0]) + 1
    return Scenario(f"{name} {place} the functions", source, (says, f"p11.py, line {line}"))


SCENARIOS = [
    Scenario("the course's example", RIGHT + EXAMPLE, ("'answer' is not defined", "skipped")),
    *(
        placed(name, *trouble, list(PLACES)[index % 3])
        for index, (name, trouble) in enumerate(TROUBLE.items())
    ),
    placed("an endless loop", f"while {LONG}: pass", "ran out of time", "before"),
    placed("a long sleep", "import time; time.sleep(150)", "ran out of time", "after"),
    Scenario("a main guard", RIGHT + "if __name__ == '__main__':\n    capture_85 = run_pca\n"),
    Scenario(
        "a constant that is built up",
        RIGHT.replace("0.85", "LEVELS['x']")
        + "input()\nLEVELS = {}\nLEVELS.update(x=float('.85'))\n",
    ),
    Scenario(
        "a constant under the main guard",
        RIGHT.replace("0.85", "LEVEL") + "if __name__ == '__main__':\n    LEVEL = 0.85\n",
        "LEVEL gets its value under if __name__",
        {"capture_85": 0},
    ),
    Scenario(
        "a Windows path in the header",
        RIGHT.replace("the handout", r"C:\Users\madeup", 1),
        ("1 part of the file could not run", "a backslash in this string"),
    ),
    Scenario("stray editor imports", "import cgi, tkinter\nfrom turtle import pen\n" + RIGHT),
    Scenario("a forbidden import", RIGHT + "import joblib\n", "The file imports joblib"),
    Scenario("no header", RIGHT[RIGHT.index("import numpy") :], "name, email and resources"),
    Scenario(
        "a syntax error in a function",
        RIGHT.replace("sum(sv**2)", "sum(sv**2"),
        "capture_85 has a syntax error in p11.py, line 23",
        {"capture_85": 0},
    ),
    Scenario(
        "an indentation error in a function",
        RIGHT.replace("    return mod, mod", "      return mod, mod"),
        ("run_pca has a syntax error in p11.py, line 18", "IndentationError"),
        {"run_pca": 0},
    ),
    Scenario(
        "a string that never ends",
        replacing("run_pca", '"""Fits a model.\nreturn 1'),
        "run_pca has a syntax error",
        {"run_pca": 0},
    ),
    Scenario(
        "a stub left below the function",
        RIGHT + "def run_pca(xes):\n    raise NotImplementedError\n",
        "The unfinished run_pca in p11.py, line 38 was ignored",
    ),
    Scenario("the example's names", RIGHT.replace("capture_85", "captures85"), "was graded as"),
    Scenario(
        "a near miss",
        RIGHT.replace("capture_85", "capture85"),
        "Did you mean capture85",
        {"capture_85": 0},
    ),
]
