"""Choose rows, and measure those that are stale."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from filelock import Timeout

from pqsample.files.text import quoted
from pqsample_gateware.spec.errors import InputError, PqsampleError

from .store import Notify, Record, Row, Store, lock

# The keys of an origin that name versions of programs.
_TOOLS = "tools", "compiler"


def select(rows: Mapping[str, Row], wanted: Sequence[str], skipped: Sequence[str] = ()) -> list[Row]:
    """A pattern is a part, or a row's name with * as a wildcard. The rows come in the patterns' order."""

    def matching(pattern: str) -> list[str]:
        found = [name for name in rows if fnmatchcase(name, pattern) or name.partition("/")[0] == pattern]
        if not found:
            parts = ", ".join(sorted({name.partition("/")[0] for name in rows}))
            raise InputError(f"no row matches {quoted(pattern)}; give a name from --rows, or one of {parts}")
        return found

    left_out = {name for pattern in skipped for name in matching(pattern)}
    names = dict.fromkeys(name for pattern in wanted or ["*"] for name in matching(pattern))
    return [rows[name] for name in names if name not in left_out]


def why_stale(origin: Record | None, record: Record | None) -> str | None:
    if not record:
        return "not measured"
    if origin is None:
        return "timed in every run"
    changed = [key for key in origin if origin[key] != (record.get("origin") or {}).get(key)]
    return f"changed: {', '.join(changed)}" if changed else None


def why_outdated(origin: Record | None, record: Record | None) -> str | None:
    """As `why_stale`, but by the source alone: this machine's tools and speed do not count."""
    if record and origin is None:
        return None
    return why_stale({key: value for key, value in (origin or {}).items() if key not in _TOOLS}, record)


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, PqsampleError) else f"{type(error).__name__}: {error}"


def measure(rows: Iterable[Row], store: Store, force: bool, notify: Notify) -> dict[str, str]:
    """Each row is saved as it ends. Returns why each that failed did so; those keep their old figures."""
    failures = {}
    store.read()  # a damaged file is refused before the work
    for row in rows:
        claim = lock(hashlib.sha256(f"{store.path.resolve()} {row.name}".encode()).hexdigest()[:24])
        try:
            claim.acquire(timeout=0)
        except Timeout:
            notify(f"{row.name}: left to another run, which is measuring it")
            continue
        try:
            origin, stored = row.origin(), store.read().get(row.name)
            if reason := "forced" if force else why_stale(origin, stored):
                notify(f"{row.name}: {reason}")
                measured = row.measure(lambda step: notify(f"  {step}"))
                if stored and not force and row.outranks(stored, measured):
                    notify("  this machine is slower, so the stored figures stand; --force replaces them")
                else:
                    store.put(row.name, measured | {"origin": origin})
        except Exception as error:  # whatever stops one row, an hour's queue behind it must go on
            failures[row.name] = describe(error)
            notify(f"{row.name} failed: {failures[row.name]}")
        finally:
            claim.release()
    return failures
