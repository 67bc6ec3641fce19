"""What assignment.toml may say. docs/settings.md describes each entry."""

from itertools import chain
from typing import Annotated

from msgspec import Meta, Struct, field

Points = Annotated[float, Meta(ge=0, le=1e6)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]

FILE = "file"  # Stands where a function's name would, for the checks on the file itself.


class Table(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Reading(Table):
    means: str
    adapter: Annotated[str, Meta(pattern=r"^(\w+:\w+)?$")] = ""


class Function(Table):
    aliases: list[str] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    require_reading: str = ""
    module: str = ""  # Another of the student's files, if it is not in the assignment's own.
    script: bool = False
    forbid: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.require_reading and self.require_reading not in self.readings:
            raise ValueError(f"require_reading names no reading: {self.require_reading!r}")
        if self.readings and next(iter(self.readings.values())).adapter:
            raise ValueError("the first reading is the reference's, so it takes no adapter")

    def accepted_readings(self) -> list[str]:
        return [self.require_reading] if self.require_reading else list(self.readings) or [""]


class FileChecks(Table):
    loads: Points = 0
    imports: Points = 0
    header: Points = 0
    style: Points = 0


class Limits(Table):
    call_seconds: Seconds = 5
    function_seconds: Seconds = 12
    load_seconds: Seconds = 6
    run_seconds: Seconds = 100
    memory_mb: Annotated[int, Meta(ge=64, le=1_000_000)] = 350


class EarlyBonus(Table):
    points_per_day: Points
    max_points: Points


class LatePenalty(Table):
    percent_per_day: Annotated[float, Meta(ge=0, le=100)]
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    max_percent: Annotated[float, Meta(ge=0, le=100)] = 100


class Rules(Table):
    early_bonus: EarlyBonus | None = None
    late_penalty: LatePenalty | None = None
    max_attempts: Annotated[int, Meta(ge=1)] | None = None


class Settings(Table):
    title: Annotated[str, Meta(min_length=1)]
    module: str
    functions: Annotated[dict[str, Function], Meta(min_length=1)]
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0
    libraries: list[str] = field(
        default_factory=lambda: ["matplotlib", "numpy", "pandas", "sklearn"]
    )
    preload: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=lambda: ["name", "email", "resources"])
    diagnosis: bool = True
    file_checks: FileChecks = field(default_factory=FileChecks)
    limits: Limits = field(default_factory=Limits)
    rules: Rules = field(default_factory=Rules)

    def __post_init__(self) -> None:
        if FILE in self.functions:
            raise ValueError(f"a function cannot be named {FILE!r}")
        for name in chain([self.module], *self.names().values()):
            if not name.isidentifier():
                raise ValueError(f"{name!r} is not a Python name: use letters, digits and _ only")

    def names(self) -> dict[str, list[str]]:
        """Each function's accepted names, the proper one first."""
        return {name: [name, *function.aliases] for name, function in self.functions.items()}

    def module_of(self, part: str) -> str:
        return self.functions[part].module or self.module

    def file_points(self) -> float:
        checks = self.file_checks
        return checks.loads + checks.imports + checks.style + (checks.header if self.header else 0)
