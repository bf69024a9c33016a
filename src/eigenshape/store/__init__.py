"""What a study keeps on disk."""

from eigenshape.store.database import exists
from eigenshape.store.tables import Build, Record, Snapshot, Store, Writer

__all__ = ["Build", "Record", "Snapshot", "Store", "Writer", "exists"]
