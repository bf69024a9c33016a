"""The optimisers by name. Each module has `run(solver, budget, seed, **options)`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module

from benchmarks.case import Case


@dataclass(frozen=True)
class Optimiser:
    module: str  # imported on first use, so that a missing peer costs the others nothing
    packages: tuple[str, ...]
    options: Mapping[str, object] = field(default_factory=dict)
    suits: Callable[[Case], bool] = lambda case: True
    deterministic: bool = False
    budget_factor: float = 1

    def load(self) -> Callable[..., None]:
        return import_module(f"{__name__}.{self.module}").run


def is_plain(case: Case) -> bool:
    return case.objective_count == 1 and not case.constraints and not case.can_fail


def can_fail(case: Case) -> bool:
    return case.can_fail


def never_fails(case: Case) -> bool:
    return not case.can_fail


OPTUNA, BOTORCH = ("optuna", "torch"), ("botorch", "torch")
NEAR, FLAG = {"near": True}, {"flag_failures": True}
PEERS = {
    "optuna": Optimiser("optuna_gp", OPTUNA),
    "optuna_near": Optimiser("optuna_gp", OPTUNA, NEAR),
    "optuna_flag": Optimiser("optuna_gp", OPTUNA, FLAG, can_fail),
    "optuna_near_flag": Optimiser("optuna_gp", OPTUNA, NEAR | FLAG, can_fail),
    "botorch": Optimiser("botorch_gp", BOTORCH, {}, never_fails),
    "botorch_near": Optimiser("botorch_gp", BOTORCH, NEAR, never_fails),
    "egobox": Optimiser("egobox_gp", ("egobox",), {}, is_plain),
    "egobox_near": Optimiser("egobox_gp", ("egobox",), NEAR, is_plain),
    "cmaes": Optimiser("cmaes", ("cma",), {}, is_plain),
    "cmaes_near": Optimiser("cmaes", ("cma",), {"step": 0.1}, is_plain),
    "cobyqa": Optimiser("cobyqa", ("scipy",), {}, is_plain, deterministic=True),
    "cobyqa_near": Optimiser("cobyqa", ("scipy",), {"radius": 0.1}, is_plain, deterministic=True),
}
# Four workers get 40% of the rounds that one worker gets.
WORKERS, SHARE_OF_ROUNDS = 4, 0.4
OURS = {
    "auto": Optimiser("ours", ("eigenshape",)),
    "auto_4_workers": Optimiser(
        "ours", ("eigenshape",), {"batch": WORKERS}, budget_factor=WORKERS * SHARE_OF_ROUNDS
    ),
    "parameters": Optimiser("ours", ("eigenshape",), {"method": "parameters"}),
    "published": Optimiser("ours", ("eigenshape",), {"method": "published"}, is_plain),
}
OPTIMISERS = OURS | PEERS
