"""The data file, and the view of it that pages are rendered from."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from pqsample.files.output import whole_file
from pqsample_boards.cache import cache_folder
from pqsample_gateware.spec.errors import InputError

Record = dict[str, Any]
Notify = Callable[[str], None]


class Row(ABC):
    """One measurement. Its name starts with its part, as in ``route/cdt``."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def origin(self) -> Record | None:
        """All that decides the figures, which stand until it changes. None for a timing of this machine."""

    @abstractmethod
    def measure(self, notify: Notify) -> Record: ...

    def outranks(self, stored: Record, measured: Record) -> bool:
        """Whether the stored figures should stand in spite of new ones."""
        return False


def lock(name: str) -> FileLock:
    folder = cache_folder() / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{name}.lock")


class Store:
    """A JSON object of records by their rows' names. Several processes may add to it at once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[str, Record]:
        try:
            records = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {self.path} ({error}); restore it from Git") from None
        if not (isinstance(records, dict) and all(isinstance(each, dict) for each in records.values())):
            raise InputError(f"{self.path} does not hold the benchmark's rows; restore it from Git")
        return records

    def put(self, name: str, record: Record) -> None:
        with lock("data"):
            records = self.read() | {name: record}
            # A line for each row, so that a diff shows which were measured.
            lines = (f"{json.dumps(key)}: {json.dumps(records[key])}" for key in sorted(records))
            with whole_file(self.path) as file:
                file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


class Figures:
    """``figures[row]`` is the row's record, or empty if it has not been measured.

    ``asked`` collects the rows, so the pages themselves say what there is to measure. A page must therefore
    ask for the same rows whatever the answers.
    """

    def __init__(self, records: dict[str, Record]) -> None:
        self._records = records
        self.asked: dict[str, Row] = {}

    def __getitem__(self, row: Row) -> Record:
        self.asked[row.name] = row
        return self._records.get(row.name, {})
