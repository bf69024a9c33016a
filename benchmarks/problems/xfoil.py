"""An airfoil on the real XFOIL, through the script that `eigenshape init xfoil` hands out."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import binom

from benchmarks.case import Array, box, scalar_case
from eigenshape import TableResult
from eigenshape.examples.naca import CHORD, naca
from eigenshape.examples.xfoil import solve

THICKNESS, LIFT = 0.15, 0.5
FAILED_DRAG = 130.0  # about twice the baseline's
# Far above what all the panellings take, so that a busy machine changes no result.
SECONDS_A_RUN = 15

CST_TERMS = (np.sqrt(CHORD) * (1 - CHORD))[:, None] * binom.pmf(np.arange(10), 9, CHORD[:, None])


def cst20_shape(x: Array) -> Array:
    """NACA 2415 with ten of Kulfan's terms added to each side, scaled back to 15% thickness."""
    outline = naca(0.02, 0.4, THICKNESS, CST_TERMS @ x[:10], CST_TERMS @ x[10:])
    height = outline[:, 1]
    camber, half = (height + height[::-1]) / 2, (height - height[::-1]) / 2
    return np.c_[outline[:, 0], camber + half * THICKNESS / (2 * half.max())]


def drag(outline: Array, lift: float) -> float | None:
    """Drag in counts at Re = 1e6; None if XFOIL hangs, or converges with no panelling."""
    # Without site-packages, which the script does not need, Python starts sooner.
    command = [sys.executable, "-IS", solve.__file__, "airfoil.dat", "polar.txt", str(lift)]
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "airfoil.dat"), outline, "%.8f", header="airfoil", comments="")
        with subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as script:
            try:
                complaint = script.communicate(timeout=SECONDS_A_RUN)[1]
            except subprocess.TimeoutExpired:
                return None
            finally:
                if script.poll() is None:
                    os.killpg(script.pid, signal.SIGKILL)
        if script.returncode == 0:
            return 1e4 * TableResult("polar.txt", ["cd"]).read(Path(folder))["cd"]
    if "did not converge" in complaint:
        return None
    # A fault of the machine must not pass for a poor design.
    raise RuntimeError(complaint)


def cst20_cost(x: Array) -> float:
    """Drag at a fixed lift. A failed run has a cost too, since some peers need one."""
    return drag(cst20_shape(x), LIFT) or FAILED_DRAG


CST20 = scalar_case("cst20", box((20, -0.07, 0.07)), cst20_shape, cst20_cost)
