"""Matching the names that a study uses with the headings of a table."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

# Optuna's prefixes, and Workbench's "P3 - ".
_PREFIX = re.compile(r"^(?:(?:params|values|user[_ ]attrs)[_ ]|P\d+ - )", re.IGNORECASE)
# A unit, or the feature in a SolidWorks dimension. OpenFOAM's Cd(f) and Cd(r) are not Cd.
_SUFFIX = re.compile(r"(?:\s*(?:\[[^\]]*\]|\((?![fr]\))[^)]*\)|@.*))+$")


def bare(heading: str) -> str:
    """A heading without its unit, and without what the exporting program put before it."""
    return _SUFFIX.sub("", _PREFIX.sub("", heading)) or heading


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A name with no regard to letter case, or to spaces against underscores."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


# From strict to lenient: how a name is spelled for comparison, and how a heading is.
_SPELLINGS: tuple[tuple[Callable[[str], str], Callable[[str], str]], ...] = (
    (str, str),
    (str, bare),
    (folded, folded),
    (folded, lambda heading: folded(bare(heading))),
    (folded, lambda heading: folded(heading.partition(" - ")[0])),
)


def candidates(names: Iterable[str], headings: Sequence[str]) -> dict[str, list[int]]:
    """The columns that each name may mean. A stricter match takes a column from a more lenient."""
    found: dict[str, list[int]] = {}
    wanted = list(dict.fromkeys(names))
    for spell_name, spell_heading in _SPELLINGS:
        taken = {column for columns in found.values() for column in columns}
        free: dict[str, list[int]] = {}
        for column, heading in enumerate(headings):
            if heading and column not in taken:
                free.setdefault(spell_heading(heading), []).append(column)
        for name in wanted:
            if name not in found and spell_name(name) in free:
                found[name] = free.pop(spell_name(name))
        if len(found) == len(wanted):
            break
    return found
