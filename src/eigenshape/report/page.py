"""One HTML file that needs no network."""

import base64
import json
import os
import time
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Any
from uuid import uuid4

import jinja2
import numpy as np

from eigenshape.errors import EigenshapeError
from eigenshape.report.figure import Figure, number
from eigenshape.report.records import count


def title_of(folder: Path) -> str:
    """Most studies are called "study", so the folder above says more."""
    return folder.parent.name if folder.name == "study" and folder.parent.name else folder.name


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def write_page(path: str | os.PathLike[str], template: str, **context: Any) -> Path:
    """The file appears whole, so a browser may reload it while a study runs."""
    target = Path(path).expanduser().absolute()
    if target.suffix.lower() not in (".html", ".htm"):
        raise EigenshapeError(f"The page's name must end in .html, and {target.name!r} does not.")
    plotly = resources.files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
    text = render(
        template,
        plotly=plotly,
        version=metadata.version("eigenshape"),
        today=time.strftime("%Y-%m-%d %H:%M"),
        **context,
    )
    partial = target.with_name(f".{uuid4().hex}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, "utf-8", errors="replace")
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise EigenshapeError(
            f"Cannot write {target}: {error.strerror}. Choose another place."
        ) from error


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("eigenshape.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "percent": percent, "count": count}
    environment.policies["json.dumps_function"] = lambda value, **_: json.dumps(
        value, default=_plain, separators=(",", ":"), allow_nan=False
    )
    return environment


def _plain(value: Figure | np.ndarray[Any, Any]) -> object:
    if isinstance(value, Figure):
        return vars(value) | {"frames": list(value.frames.items())}
    array = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
    return {"dtype": array.dtype.str[1:], "bdata": base64.b64encode(array.data).decode()}


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.0%}" if 0.1 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"
