"""Python source that builds a value again, exactly."""

import io
import math
from pathlib import PurePath
from typing import Any, NamedTuple

from autograder.values.arrays import is_numpy, is_sparse, is_table
from autograder.values.stand_ins import Fitted, Pickled, Unsupported

MAX_NUMBERS = 600

# What the repr of a value needs, by the module of its type.
_IMPORTS = {
    "datetime": "import datetime",
    "decimal": "from decimal import Decimal",
    "fractions": "from fractions import Fraction",
}


class TooLong(Exception):
    """Too long to write out, or not to be written at all."""


class Written(NamedTuple):
    """Source that stands in for a value, and the lines that must come before it."""

    expression: str
    lines: tuple[str, ...] = ()


def source_for(name: str, value: Any) -> list[str]:
    """Lines that set a variable to the value, with the imports that they need."""
    writer = _Writer()
    expression = writer.expression(value, name)
    if expression != name:
        writer.lines.append(f"{name} = {expression}")
    return writer.lines


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.numbers = 0

    def expression(self, value: Any, name: str) -> str:
        """`name` is free to use for a part that takes statements to build."""
        if isinstance(value, Written):
            self.lines += value.lines
            return value.expression
        if isinstance(value, Pickled):
            self.lines.append("import pickle")
            return f"pickle.dumps({self.estimator(value.model, f'{name}_model')})"
        if isinstance(value, Fitted):
            return self.estimator(value, name)
        if is_numpy(value):
            return self.array(value, name)
        if is_table(value):
            return self.table(value)
        if isinstance(value, list | tuple):
            items = ", ".join(self.expression(x, f"{name}_{i}") for i, x in enumerate(value))
            if isinstance(value, list):
                return f"[{items}]"
            return f"({items}{',' if len(value) == 1 else ''})"
        if type(value) is dict:
            items = ", ".join(
                f"{self.expression(key, '')}: {self.expression(item, f'{name}_{index}')}"
                for index, (key, item) in enumerate(value.items())
            )
            return f"{{{items}}}"
        if type(value) is set and value:
            return f"{{{self.expression(sorted(value, key=repr), name)[1:-1]}}}"
        return self.other(value, name)

    def other(self, value: Any, name: str) -> str:
        kind, module = type(value).__name__, type(value).__module__.partition(".")[0].lstrip("_")
        if isinstance(value, io.StringIO | io.BytesIO):
            self.lines.append("import io")
            return f"io.{kind}({self.expression(value.getvalue(), name)})"
        if isinstance(value, PurePath):
            self.lines.append("from pathlib import Path")
            return f"Path({value.as_posix()!r})"
        if is_sparse(value) and math.prod(value.shape) <= MAX_NUMBERS:
            self.lines.append("from scipy import sparse")
            return f"sparse.{kind}({self.array(value.toarray(), name)})"
        if kind == "list_iterator":
            return f"iter({self.expression(list(value), name)})"
        if module == "numpy":
            return f"{self.array(value[...], name)}[()]"
        if module == "pandas":
            import pandas as pd

            self.lines.append("import pandas as pd")
            if isinstance(value, pd.Index):
                return self.index(value)
            if hasattr(value, "dtype"):
                return self.column(pd.Series(value))
            return "pd.NA" if value is pd.NA else f"pd.{value!r}"
        if module == "collections":
            self.lines.append(f"from collections import {kind}")
            factory = getattr(value, "default_factory", None)
            items = self.expression((dict if isinstance(value, dict) else list)(value), name)
            return f"{kind}({f'{factory.__name__}, ' if factory else ''}{items})"
        self.lines += filter(None, [_IMPORTS.get(module)])
        self.lines += ["import zoneinfo"] * hasattr(getattr(value, "tzinfo", None), "key")
        self.numbers += len(value) // 8 + 1 if isinstance(value, str | bytes) else 1
        if self.numbers > MAX_NUMBERS or isinstance(value, Unsupported) or is_sparse(value):
            raise TooLong
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        return repr(value)

    def array(self, array: Any, name: str) -> str:
        import numpy as np

        self.lines.append("import numpy as np")
        if array.dtype == float and array.size > 1:
            if not array.any():
                return f"np.zeros({array.shape})"
            if array.ndim == 2 and np.array_equal(array, np.eye(*array.shape)):
                return f"np.eye{array.shape}"
        if array.size > MAX_NUMBERS:
            raise TooLong
        items = (array.astype(str) if array.dtype.kind in "Mm" else array).tolist()
        dtype = "" if array.dtype in (float, np.int64, bool) else f", dtype='{array.dtype}'"
        shape = "" if array.size else f".reshape({array.shape})"
        return f"np.array({self.expression(items, name)}{dtype}){shape}"

    def table(self, table: Any) -> str:
        if table.size > MAX_NUMBERS:
            raise TooLong
        self.lines.append("import pandas as pd")
        index = self.index(table.index)
        if table.ndim == 1:
            return f"pd.Series({self.column(table)}, index={index}, name={table.name!r})"
        columns = ", ".join(f"{label!r}: {self.column(each)}" for label, each in table.items())
        return f"pd.DataFrame({{{columns}}}, index={index})"

    def index(self, index: Any) -> str:
        if index.nlevels > 1:
            levels = ", ".join(self.index(index.get_level_values(n)) for n in range(index.nlevels))
            return f"pd.MultiIndex.from_arrays([{levels}])"
        return f"pd.Index({self.column(index)}, name={index.name!r})"

    def column(self, column: Any) -> str:
        dtype = column.dtype
        if is_numpy(dtype, "dtype") or dtype.name.startswith(("str", "interval")):
            return self.array(column.to_numpy(), "")
        if dtype.name == "category":
            codes, kinds = self.array(column.array.codes, ""), self.column(dtype.categories)
            return f"pd.Categorical.from_codes({codes}, {kinds}, {dtype.ordered})"
        items = column.astype(str) if dtype.kind == "M" else column
        listed = self.expression(items.to_numpy(object, na_value=None).tolist(), "")
        return f"pd.array({listed}, dtype='{dtype}')"

    def estimator(self, model: Fitted, name: str) -> str:
        steps = self.expression(model.steps, f"{name}_step") if "steps" in model.state else ""
        self.lines += [
            f"from {model.module} import {model.kind}",
            f"{name} = {model.kind}({steps})",
        ]
        for attribute, value in model.state.items():
            if attribute not in ("steps", *model.defaults) and not attribute.startswith("_"):
                expression = self.expression(value, f"{name}_{attribute}")
                self.lines.append(f"{name}.{attribute} = {expression}")
        return name
