"""The smaller comparisons: threads, slicesample, statistics against R, and the kernels."""
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import cases, ours, r
from .cases import Case, Shape
from .plan import Plan
from .results import Record
from .scoring import matches

LARGE = {f"{family} {rows:,} x {columns}": Shape(family, rows, columns, 0.1)
         for family, rows, columns in [("linear", 1_000_000, 20), ("linear", 50_000, 100),
                                       ("logistic", 20_000, 20), ("logistic", 300, 100),
                                       ("student", 20_000, 20), ("student", 100_000, 2)]}
AS_STAN = "logistic_wide"
ARTICLE_EXAMPLES = {"linear_known_sigma": {"Start": 1.0, "Width": 0.5},
                    "logistic_small": {"Start": 0.0, "Width": 1.0}}


class Kernel(NamedTuple):
    shape: Shape
    multiplies: int  # and multiply-adds, per row and point, counted in the kernel's source


KERNELS = {
    "Logistic, 3 weights": Kernel(Shape("logistic", 20_000, 3), 2 + 8),
    "Logistic, 26 weights": Kernel(Shape("logistic", 20_000, 26), 25 + 8),
    "Logistic, 26 weights, beyond the cache": Kernel(Shape("logistic", 300_000, 26), 25 + 8),
    "Student-t, 2 weights": Kernel(Shape("student", 20_000, 2), 1 + 3),
    "Student-t, 26 weights": Kernel(Shape("student", 20_000, 26), 25 + 3),
    "GARCH, normal": Kernel(Shape("garch", 20_000), 6),
    "GARCH, Student-t": Kernel(Shape("garch_t", 20_000), 5),
    "2 regimes": Kernel(Shape("regimes", 20_000), 5 + 7),
    "Linear, 26 weights: one QR pass": Kernel(Shape("linear", 1_000_000, 26), 27 * 27),
}


def threads(plan: Plan) -> None:
    def pair(case: Case, seed: int) -> Record:
        walls = np.array([[ours.fit(case, seed, 12000, Threads=count)[0]["wall"]
                           for count in (1, 2)] for _ in range(3)])
        return dict(zip("12", walls.min(axis=0)))

    def case_of(name: str) -> Case:
        if name in LARGE:
            return cases.simulate(name, LARGE[name])
        return plan.case(name) if name in cases.SHAPES else cases.as_stan(plan.case(AS_STAN))

    def measure(name: str) -> None:
        case = case_of(name)
        for seed in plan.seeds:
            plan.results.measure(("threads", name, seed), partial(pair, case, seed))

    def both_cores() -> Record:
        """Two virtual cores may be one real one."""
        with ThreadPoolExecutor(2) as pool:
            together = [pool.submit(ours.machine) for _ in range(2)]
        return {"gain": sum(each.result()["multiplies"] for each in together)
                / ours.machine()["multiplies"]}

    for seed in plan.seeds:
        plan.results.measure(("two cores", seed), both_cores)
    names = *cases.SHAPES, *LARGE, f"{AS_STAN} in Stan"
    plan.each(measure, [(name, name) for name in names], alone=True)


def _slice_run(case: Case, free: bool, article: Path | None, seed: int) -> Record:
    reference = case.reference
    if free:
        mean, root = cases.normal_approximation(case)
        reference = np.column_stack([mean, np.linalg.norm(np.linalg.inv(root), axis=1), 0 * mean])
        case = replace(case, x=root, y=mean)
    found, draws = ours.figures("Slice", case, article, Seed=seed, **ARTICLE_EXAMPLES[case.name],
                                Density="free" if free else case.shape.family,
                                Draws=100_000 if article else 10_000)
    described = r.describe(draws)
    assert reference is not None
    return {**found, "ess": described[:, -1].min(), "correct": matches(described, reference)}


def slicesample(plan: Plan) -> None:
    def measure(name: str) -> None:
        assert plan.shared
        for who, include in (("article", plan.shared / "articles" / "code"), ("ours", None)):
            for density in ("free", "real"):
                for seed in plan.seeds:
                    plan.results.measure(("slice", name, who, density, seed), partial(
                        _slice_run, plan.case(name), density == "free", include, seed))

    plan.each(measure, [(name, name) for name in ARTICLE_EXAMPLES if plan.shared])


def _against_r(task: str, rows: int, columns: int, seed: int) -> Record:
    random = np.random.default_rng(seed)
    table = random.standard_normal((rows, columns))
    if task == "loo":
        table = -0.5 * (random.standard_normal(columns) - 0.1 * table) ** 2
    else:
        table[1:] += 0.3 * table[:-1]
    case = Case(task, Shape("table", rows, columns), table, np.zeros(1))
    found = ours.figures("Statistics", case, Task=task)[0]
    seconds, answer = r.call_on(f"time_{task}", table, columns)
    return {"ours": found["seconds"], "R": seconds,
            "correct": bool(np.isclose(found["answer"], answer, rtol=1e-6))}


def statistics(plan: Plan) -> None:
    def measure(job: tuple[str, int, int]) -> None:
        for seed in plan.seeds:
            plan.results.measure(("statistics", *job, seed), partial(_against_r, *job, seed))

    jobs = [("summary", 4000, 10), ("summary", 40000, 25), ("loo", 4000, 100), ("loo", 4000, 2000)]
    plan.each(measure, [(job[0], job) for job in jobs])


def kernels(plan: Plan) -> None:
    def measure(name: str) -> None:
        case = cases.simulate(name, KERNELS[name].shape)
        draws = 4000 if case.shape.rows <= 20_000 else 1000
        for seed in plan.seeds:
            plan.results.measure(("kernel", name, seed), lambda: ours.fit(case, seed, draws)[0])

    for seed in plan.seeds:
        plan.results.measure(("limits", seed), ours.machine)
    plan.each(measure, [(name, name) for name in KERNELS])
