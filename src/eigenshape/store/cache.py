"""Built shapes by design, so that slow CAD builds each one once. It may be deleted at any time."""

import hashlib
import json
import shutil
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

from eigenshape.errors import StoreError
from eigenshape.geometry import Geometry
from eigenshape.store.tables import packed, unpacked
from eigenshape.trial import Params


class ShapeCache:
    def __init__(self, study_folder: Path) -> None:
        self.folder = study_folder / "shape-cache"

    def _path(self, params: Params) -> Path:
        digest = hashlib.sha256(json.dumps(params, sort_keys=True).encode()).hexdigest()
        return self.folder / f"{digest[:32]}.npz"

    def is_empty(self) -> bool:
        return not any(self.folder.glob("*.npz"))

    def has(self, params: Params) -> bool:
        return self._path(params).is_file()

    def get(self, params: Params) -> Geometry | None:
        try:
            return unpacked(self._path(params).read_bytes())
        except FileNotFoundError, BadZipFile, EOFError, ValueError:
            return None

    def put(self, params: Params, geometry: Geometry) -> None:
        partial = self.folder / f"{uuid4().hex}.partial"
        try:
            self.folder.mkdir(exist_ok=True)
            partial.write_bytes(packed(geometry))
            partial.replace(self._path(params))
        except OSError as error:
            raise StoreError(
                f"Cannot keep a built shape in {self.folder}: {error}. Free some space and try "
                "again; the shapes built so far are kept."
            ) from error

    def remove(self, params: Params) -> None:
        self._path(params).unlink(missing_ok=True)

    def clear(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
