"""Every feature at every size, and the time to cancel on the largest inputs."""
import subprocess
from functools import partial
from typing import NamedTuple

from standin.places import DLL_FOLDER

from . import cases, ours
from .cases import Shape
from .plan import Plan
from .results import Record

ROWS = (100, 10_000, 1_000_000)
COLUMNS = (2, 20, 100)
LONGEST = 300  # CPU seconds for all the features of one model at one size


class Subject(NamedTuple):
    data: str
    family: str
    method: int = 0
    program: str = ""


SUBJECTS = {
    "Linear": Subject("linear", "linear"),
    "Logistic": Subject("logistic", "logistic"),
    "Student-t": Subject("student", "student"),
    "Stan logistic": Subject("logistic", "stan", program="logistic_wide"),
    "Linear, hyperrectangle": Subject("linear", "linear", 1),
    "Linear, stepping out": Subject("linear", "linear", 2),
    "Linear, doubling": Subject("linear", "linear", 3),
    "Linear, Metropolis": Subject("linear", "linear", 4),
    "Any matrix": Subject("linear", "table"),
    "GARCH": Subject("garch_t", "garch_t"),
    "GJR": Subject("garch_t", "garch_gjr"),
    "2 regimes": Subject("regimes", "regimes"),
    "4 regimes": Subject("regimes_4", "regimes_4"),
    "Stan GARCH": Subject("garch_t", "stan", program="dem2gbp_garch_t"),
    "Stan regimes": Subject("regimes", "stan", program="regimes"),
    "Trades": Subject("trades", "trades"),
}


def _steps(subject: Subject, rows: int, columns: int) -> Record:
    """For each step: CPU seconds, bytes, and the error if it failed."""
    case = cases.simulate(subject.program, Shape(subject.data, rows, columns))
    with ours.files_of(cases.as_stan(case) if subject.family == "stan" else case) as files:
        del case
        printed = ours.lines("Width", files, {"Columns": columns, "Family": subject.family,
                                              "Method": subject.method, "Longest": LONGEST})
    return {name: [float(seconds), float(size), error]
            for name, seconds, size, error in (line.split(" ", 3) for line in printed)}


def width(plan: Plan) -> None:
    def measure(cell: tuple[str, int, int]) -> None:
        plan.results.measure(("width", *cell), partial(_steps, SUBJECTS[cell[0]], *cell[1:]))

    cells = [(name, rows, columns) for rows in ROWS for name, subject in SUBJECTS.items()
             for columns in (COLUMNS if subject.data in cases.REGRESSIONS else (0,))]
    plan.each(measure, [("{} {}x{};".format(*cell), cell) for cell in cells])


def cancel(plan: Plan) -> None:
    plan.results.measure(("cancel",), lambda: {"lines": subprocess.check_output(
        ["wine", DLL_FOLDER / "cancel_bench.exe"], text=True).splitlines()})
