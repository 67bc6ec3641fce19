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
            return self.table(value, name)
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

    def table(self, table: Any, name: str) -> str:
        self.lines.append("import pandas as pd")
        index = self.expression(table.index.tolist(), f"{name}_index")
        if table.ndim == 1:
            values = self.array(table.to_numpy(), name)
            return f"pd.Series({values}, index={index}, name={table.name!r})"
        columns = {label: column.to_numpy() for label, column in table.items()}
        return f"pd.DataFrame({self.expression(columns, name)}, index={index})"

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
