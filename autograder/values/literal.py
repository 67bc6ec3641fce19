"""Python source that builds a value again, exactly."""

import math
from typing import Any

import numpy as np

from autograder.values.stand_ins import Fitted
from autograder.values.tables import is_table

MAX_NUMBERS = 600


class TooLong(Exception):
    pass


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
        if isinstance(value, Fitted):
            return self.estimator(value, name)
        if isinstance(value, np.ndarray):
            return self.array(value, name)
        if is_table(value):
            return self.table(value)
        if isinstance(value, list | tuple):
            items = ", ".join(self.expression(x, f"{name}_{i}") for i, x in enumerate(value))
            if isinstance(value, list):
                return f"[{items}]"
            return f"({items}{',' if len(value) == 1 else ''})"
        if isinstance(value, dict):
            pairs = enumerate(value.items())
            items = ", ".join(f"{k!r}: {self.expression(x, f'{name}_{i}')}" for i, (k, x) in pairs)
            return f"{{{items}}}"
        self.numbers += 1
        if self.numbers > MAX_NUMBERS:
            raise TooLong
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        return repr(value)

    def array(self, array: Any, name: str) -> str:
        self.lines.append("import numpy as np")
        if array.dtype == float and array.size > 1:
            if not array.any():
                return f"np.zeros({array.shape})"
            if array.ndim == 2 and np.array_equal(array, np.eye(*array.shape)):
                return f"np.eye{array.shape}"
        items = (array.astype(str) if array.dtype.kind in "Mm" else array).tolist()
        dtype = "" if array.dtype in (float, np.int64, bool) else f", dtype='{array.dtype}'"
        shape = "" if array.size else f".reshape({array.shape})"
        return f"np.array({self.expression(items, name)}{dtype}){shape}"

    def table(self, table: Any) -> str:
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
        if isinstance(dtype, np.dtype) or dtype.name.startswith("str"):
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
