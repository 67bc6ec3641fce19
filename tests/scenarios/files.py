"""Files as students hand them in."""

import json

from harness import RIGHT, ROOT, TEMPLATE, TWO_MISTAKES

from scenarios.scenario import NOTHING, Scenario, zipped

ACCENTED = RIGHT.replace("the handout", "le café, “notes”")
HEAD, *DEFINITIONS = RIGHT.split("\n\n\n")
MAC = {"__MACOSX/._p11.py": b"\0\5\26\7", ".DS_Store": b"\0\0\0\1Bud1"}


def notebook(*cells):
    text = [{"cell_type": "markdown", "source": ["# Program 11\n", "def not_code("]}]
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"nbformat": 4, "metadata": {"colab": {}}, "cells": text + code})


MAGICS = "!pip install scikit-learn\n%matplotlib inline\nfrom google.colab import drive"

SCENARIOS = [
    *(
        Scenario(f"named {name}", {name: RIGHT}, f"File graded:</b> {name}")
        for name in ("P11 (1).py", "p11.PY", "p11.py.txt", "numpy.py", "p11", "prógram 11.py")
    ),
    Scenario("in a subfolder", {"hw/11/p11.py": RIGHT, **MAC}, "hw/11/p11.py"),
    Scenario("in a zip", {"hw.zip": zipped({"hw/p11.py": RIGHT, **MAC})}, "hw.zip/hw/p11.py"),
    Scenario("beside a checkpoint", {"a.py": RIGHT, ".ipynb_checkpoints/p11.py": TWO_MISTAKES}),
    Scenario(
        "beside the kit",
        {
            "mine.py": RIGHT,
            "p11.py": TEMPLATE,
            "check.py": (ROOT / "autograder/deploy/check.py").read_text(),
            "handout.md": (ROOT / "student_template/handout.md").read_text(),
            "autograder/answers.key": b"\x80",
            "autograder/other.py": TWO_MISTAKES,
        },
        "mine.py",
    ),
    Scenario(
        "with a helper",
        {
            "p11.py": RIGHT.replace("import numpy as np", "from tools import np, LEVEL").replace(
                "0.85", "LEVEL"
            ),
            "tools.py": "import numpy as np\nLEVEL = 0.85\ninput()\n",
        },
        "tools.py, line 3",
    ),
    Scenario(
        "with a function from program 10",
        {
            "p11.py": "\n\n".join([HEAD, "from p10 import select_data", *DEFINITIONS[1:]]),
            "p10.py": DEFINITIONS[0],
        },
    ),
    Scenario(
        "a notebook",
        {"Untitled.ipynb": notebook(MAGICS, HEAD, "%%bash\nls -l", *DEFINITIONS, "PCA?")},
        "Untitled.ipynb",
    ),
    *(
        Scenario(f"saved as {encoding}", ACCENTED.replace("\n", "\r\n").encode(encoding))
        for encoding in ("utf-8-sig", "cp1252", "utf-16")
    ),
    *(
        Scenario(
            f"with lines that end in {end!r}", f"\n\n1 / 0\n{RIGHT}".replace("\n", end), "line 3"
        )
        for end in ("\r", "\r\r\n")
    ),
    Scenario("with tabs", RIGHT.replace("    ", "\t")),
    Scenario("with tabs and spaces", RIGHT.replace("    return", "\treturn")),
    Scenario("beside a draft", {"draft.py": HEAD + "\n" + DEFINITIONS[0], "z.py": RIGHT}, "z.py"),
    Scenario("twice", {"a.py": RIGHT, "a copy.py": RIGHT + "# again\n"}),
    Scenario(
        "a tie", {"a.py": RIGHT, "b.py": TWO_MISTAKES}, ("a.py and b.py", "only one"), NOTHING
    ),
    Scenario("nothing", {}, "The upload is empty", NOTHING),
    Scenario("an empty file", "", "p11.py is empty", NOTHING),
    Scenario("a PDF", {"p11.pdf": b"%PDF-1.7\n"}, "p11.pdf is a PDF", NOTHING),
    Scenario("a Word file", {"p11.docx": zipped({"word/document.xml": RIGHT})}, "Word", NOTHING),
    Scenario("a zip bomb", {"a.zip": zipped({"p11.py": bytes(101 << 20)})}, "too large", NOTHING),
    Scenario(
        "thousands of files, none of them code",
        {"a.zip": zipped({f"{index}.txt": "" for index in range(5001)})},
        "holds no Python code",
        NOTHING,
    ),
    Scenario("a path that climbs out", {"a.zip": zipped({"../../p11.py": RIGHT})}, "a.zip/p11.py"),
    Scenario("a link", {"p11.py": ROOT / "reference_solution/p11.py"}, "links", NOTHING),
]
