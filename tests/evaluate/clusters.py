"""Real clusters on this machine, for the length of a `with` block."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

SLURM_CONF = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={0}/munge.sock
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=60
ReturnToService=2
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def wait_until(condition, seconds=120):
    """The condition's first true value. The limit is far off, and only turns a hang into a fail."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return value


@contextmanager
def dask_cluster():
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        unavailable("needs distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    options["scheduler_kwargs"] = {"dashboard": False}
    with (
        LocalCluster(n_workers=1, threads_per_worker=4, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def slurm_cluster():
    """A one-node Slurm on the loopback of a network of its own. Gives its clients' folder."""
    programs = ("unshare", "nsenter", "setpriv", "ip", "munged", "slurmctld", "slurmd", "sbatch")
    if not all(map(shutil.which, programs)) or subprocess.call(["unshare", "--net", "true"]):
        unavailable("needs root and Slurm: run .ci/system-packages")
    with ExitStack() as stack:
        # A short path, since a socket's is limited to 108 bytes.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        for name in ("state", "spool", "bin"):
            (folder / name).mkdir()
        (folder / "slurm.conf").write_text(SLURM_CONF.format(folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        subprocess.run(["mungekey", "--create", f"--keyfile={folder}/munge.key"], check=True)

        # Without a second address, glibc resolves no names.
        network = "ip link set lo up && ip address add 127.0.0.2/8 dev lo"
        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
        munged = f"exec munged -F --force --socket={folder}/munge.sock {' '.join(files)}"
        first = ["unshare", "--net", "sh", "-c", f"{network} && {munged}"]
        pid = stack.enter_context(_daemon(first, folder / "munged.log"))
        wait_until((folder / "munge.sock").exists)

        inside = ["nsenter", f"--net=/proc/{pid}/ns/net", "env", f"SLURM_CONF={folder}/slurm.conf"]
        for command in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "localhost"]):
            stack.enter_context(_daemon([*inside, *command], folder / f"{command[0]}.log"))
        for name in ("sbatch", "squeue", "scancel", "scontrol", "sinfo"):
            client = folder / "bin" / name
            client.write_text(f'#!/bin/sh\nexec {" ".join(inside)} {shutil.which(name)} "$@"\n')
            client.chmod(0o755)

        def say(name, *arguments):
            command = [folder / "bin" / name, *arguments]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()

        wait_until(lambda: say("sinfo", "--noheader", "--format=%T") == "idle")
        try:
            yield folder / "bin"
        finally:
            say("scancel", "--me")
            wait_until(lambda: not say("squeue", "--noheader"))


@contextmanager
def _daemon(command, log):
    with log.open("wb") as output:
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig=KILL", *command], stdout=output, stderr=output
        )
    try:
        yield process.pid
    finally:
        process.kill()  # slurmd can ignore SIGTERM, and none has anything to save.
        process.wait()
