"""Puts tables between their markers in a page, and figures beside it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

Report = Mapping[str, str | Figure]


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def rounded(values: object, digits: int = 5) -> list:
    """To significant digits, which keeps the results' files small."""
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values).tolist()


def rewrite(page: Path, report: Report) -> None:
    text = page.read_text()
    for name, part in report.items():
        if isinstance(part, Figure):
            (folder := page.with_name("images")).mkdir(exist_ok=True)
            part.savefig(drawn := BytesIO(), format="png", dpi=90)
            image = Image.open(drawn).convert("RGB").quantize(128)
            image.save(folder / f"published-{name}.png", optimize=True)
            continue
        place = re.search(f"<!-- table: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if place is None:
            raise ValueError(f"{page} has no marker for the table {name!r}.")
        text = f"{text[: place.start(1)]}\n{part}\n\n{text[place.end(1) :]}"
    page.write_text(text)
