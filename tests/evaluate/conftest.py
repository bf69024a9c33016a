import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from evaluate.clusters import dask_cluster, slurm_cluster
from evaluate.stand_ins import open_study

import eigenshape as es
from eigenshape import runner
from eigenshape.evaluate.attempt import abandon


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(runner, "FIRST_DELAY", 0.01)
    monkeypatch.setattr("eigenshape.evaluate.slurm.QUEUE_INTERVAL", 1.0)


@pytest.fixture
def home(tmp_path):
    """A folder with an awkward name. Solvers that a failed test leaves there are ended."""
    folder = tmp_path / "a 100%j wing's é"
    folder.mkdir()
    yield folder
    for trial_folder in folder.glob("study/trials/*"):
        abandon(trial_folder)


@pytest.fixture
def study(home):
    return open_study(home)


@pytest.fixture(scope="session")
def dask():
    with dask_cluster() as client:
        yield client


@pytest.fixture(scope="session")
def slurm_clients():
    with slurm_cluster() as folder:
        yield folder


@pytest.fixture
def slurm(slurm_clients, monkeypatch):
    monkeypatch.setenv("PATH", str(slurm_clients), prepend=os.pathsep)
    return es.Slurm()


@pytest.fixture
def threads():
    with ThreadPoolExecutor(4) as executor:
        yield executor


@pytest.fixture(params=["local", "threads", "dask", "slurm"])
def backend(request):
    return None if request.param == "local" else request.getfixturevalue(request.param)
