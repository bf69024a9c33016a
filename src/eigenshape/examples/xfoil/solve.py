"""Run XFOIL at a fixed lift. Usage: solve.py AIRFOIL.dat POLAR.txt LIFT [PANELS ...]

XFOIL exits with 0 whether or not it converges, so success is a row in the polar. Without one, the
airfoil is panelled anew and solved again.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

REYNOLDS = 1_000_000
PANELS = (160, 200, 180, 240)
SECONDS_A_TRY = 30
MACHINE_AT_FAULT = 75


def environment() -> dict[str, str]:
    """Debian's XFOIL traps a harmless division by zero when its graphics are off. Disarm that."""
    if sys.platform != "linux" or not shutil.which("cc"):
        return dict(os.environ)
    source = b"void _gfortran_set_fpe(int traps) {}"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "calm.so"], input=source)
    return {**os.environ, "LD_PRELOAD": "./calm.so"}


def give_up(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(MACHINE_AT_FAULT)


def main(airfoil: str, polar: str, lift: str, *panels: str) -> None:
    if not shutil.which("xfoil"):
        give_up("XFOIL is not on the PATH. On Debian: apt-get install xfoil gcc")
    env = environment()
    # XFOIL cuts file names at 64 characters.
    airfoil, polar = os.path.relpath(airfoil), os.path.relpath(polar)
    for count in panels or PANELS:
        Path(polar).unlink(missing_ok=True)  # XFOIL would append to it.
        keys = (
            f"PLOP\nG F\n\nLOAD {airfoil}\nPPAR\nN {count}\n\n\n"
            f"OPER\nVISC {REYNOLDS}\nITER 200\nPACC\n{polar}\n\nCL {lift}\nPACC\n\nQUIT\n"
        )
        with suppress(subprocess.TimeoutExpired):
            run = subprocess.run(["xfoil"], input=keys, text=True, env=env, timeout=SECONDS_A_TRY)
            if run.returncode == -signal.SIGFPE:
                give_up("This XFOIL needs a C compiler to run without a display: install gcc.")
        if Path(polar).exists() and Path(polar).read_text().rpartition("---")[2].strip():
            return
    sys.exit("XFOIL did not converge with any panelling.")


if __name__ == "__main__":
    main(*sys.argv[1:])
