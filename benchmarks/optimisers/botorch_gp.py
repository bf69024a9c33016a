"""BoTorch's default GP, with log EI (constrained if need be) or log EHVI."""

import warnings

import torch
from botorch.acquisition import AcquisitionFunction, analytic
from botorch.acquisition.multi_objective.logei import qLogExpectedHypervolumeImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning
from gpytorch.mlls import ExactMarginalLogLikelihood

from benchmarks.case import Case
from benchmarks.optimisers.start import NEAR, first_designs
from benchmarks.solver import Solver

COLD_FIT_EVERY = 10


def fit(u: torch.Tensor, y: torch.Tensor, previous: SingleTaskGP | None) -> SingleTaskGP:
    model = SingleTaskGP(u, y)
    if previous is not None and len(u) % COLD_FIT_EVERY:
        model.load_state_dict(dict(previous.named_parameters()), strict=False)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model


def acquisition(case: Case, model: SingleTaskGP, y: torch.Tensor) -> AcquisitionFunction:
    """The columns of `y` are the negated costs, then the negated excesses."""
    if case.worst_costs:
        reference = -torch.tensor(case.worst_costs, dtype=y.dtype)
        cells = FastNondominatedPartitioning(reference, y)
        return qLogExpectedHypervolumeImprovement(model, reference, cells)
    if not case.constraints:
        return analytic.LogExpectedImprovement(model, y.max())
    limits = dict.fromkeys(range(1, y.shape[1]), (0.0, None))
    feasible = (y[:, 1:] >= 0).all(dim=1)
    if feasible.any():
        found = analytic.LogConstrainedExpectedImprovement(model, y[feasible, 0].max(), 0, limits)
    else:
        found = analytic.LogProbabilityOfFeasibility(model, limits)
    # Sampling around the best ranks designs by these two, and fails on the analytic classes' own.
    found.objective = lambda mean: mean[..., 0].clone()
    found.constraints = [lambda mean, column=column: -mean[..., column] for column in limits]
    return found


def run(solver: Solver, budget: int, seed: int, near: bool = False) -> None:
    case = solver.case
    torch.manual_seed(seed)
    u = torch.tensor(first_designs(len(case.lower), seed, NEAR if near else 1.0)[:budget])
    cube = torch.stack([torch.zeros_like(u[0]), torch.ones_like(u[0])])
    for design in u:
        solver.outcome(design.numpy())
    model = None
    while len(u) < budget:
        y = -torch.tensor([done.costs + done.excesses for done in solver.outcomes], dtype=u.dtype)
        with warnings.catch_warnings(action="ignore"):
            model = fit(u, y, model)
            design, _ = optimize_acqf(
                acquisition(case, model, y),
                cube,
                q=1,
                num_restarts=10,
                raw_samples=512,
                options={"sample_around_best": True, "maxiter": 200},
                retry_on_optimization_warning=False,
            )
        solver.outcome(design[0].numpy())
        u = torch.cat([u, design])
