"""The call of a user's shape function, which tells a design's failure from any other."""

from collections.abc import Callable
from typing import Any

from eigenshape.errors import EigenshapeError, ShapeError, TryAgain
from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry
from eigenshape.trial import Params


def shape_from(function: Callable[[Params], Any], params: Params) -> Geometry:
    """Raises ShapeError if the design is at fault, and else another EigenshapeError."""
    try:
        shape = function(dict(params))
    except EigenshapeError:
        raise
    except TryAgain as error:
        raise EigenshapeError(
            f"The shape could not be built just now: {error}. Run again; nothing is lost."
        ) from error
    except ImportError as error:
        raise EigenshapeError(
            f"The shape function cannot import a library: {error}. Install it, and run again."
        ) from error
    except Exception as error:
        raise ShapeError(f"The shape function raised {type(error).__name__}: {error}") from error
    return as_geometry(shape)
