"""``python -m benchmarks``, which ``make bench`` runs."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from pqsample_gateware.spec.errors import InputError, PqsampleError

from . import pages
from .papers import PAPERS, find_paper
from .running import describe, measure, select, why_outdated, why_stale
from .store import Record, Row, Store


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Measure the rows that are stale, then write the pages."
    )
    parts = ", ".join(pages.PARTS)
    parser.add_argument("only", nargs="*", metavar="ROWS", help=f"parts ({parts}), or names with wildcards")
    parser.add_argument("--skip", action="append", default=[], metavar="ROWS", help="leave these out")
    parser.add_argument("--paper", default="", metavar="NAME", help=f"one paper's rows: {', '.join(PAPERS)}")
    parser.add_argument("--data", type=Path, default=pages.DATA, metavar="FILE", help="another data file")
    parser.add_argument("--docs", type=Path, default=pages.DOCS, metavar="FOLDER", help="where pages go")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--force", action="store_true", help="measure rows that are not stale too")
    mode.add_argument("--rows", action="store_true", help="only list the rows")
    mode.add_argument("--stale", action="store_true", help="only list the stale rows, and why")
    mode.add_argument("--check", action="store_true", help="only fail if the source has outdated a row")
    mode.add_argument("--render", action="store_true", help="only write the pages")
    return parser


def _note(text: str) -> None:
    print(time.strftime("%X"), text, file=sys.stderr, flush=True)


def _list(
    rows: Sequence[Row], store: Store, why: Callable[[Record | None, Record | None], str | None]
) -> int:
    """Print each row for which there is a reason, and count them."""
    records, listed = store.read(), 0
    for row in rows:
        record = records.get(row.name)
        try:
            reason = why(row.origin() if record else None, record)
        except PqsampleError as error:
            reason = f"cannot tell: {describe(error)}"
        if reason:
            print(f"{row.name}  ({reason})", flush=True)
            listed += 1
    return listed


def _run(options: argparse.Namespace) -> int:
    paper = find_paper(options.paper) if options.paper else None
    rows, store = select(pages.rows(paper), options.only, options.skip), Store(options.data)
    failures: dict[str, str] = {}
    if options.rows:
        print(*(row.name for row in rows), sep="\n")
    elif options.stale:
        _list(rows, store, why_stale)
    elif options.check:
        if _list(rows, store, why_outdated):
            print("error: these rows are not of this source; run `make bench`", file=sys.stderr)
            return 1
    else:
        for folder in options.data.parent, options.docs:
            if not folder.is_dir():
                raise InputError(f"there is no folder {folder}; make it, or choose another")
        if not options.render:
            failures = measure(rows, store, options.force, _note)
        pages.render(store, options.docs)
        _note(f"Wrote {options.docs / (f'papers/{paper}.md' if paper else 'performance.md')}")
    for name, reason in failures.items():
        print(f"error: {name} was not measured: {reason}", file=sys.stderr)
    return 3 if failures else 0


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(_parser().parse_intermixed_args(arguments))
    except PqsampleError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 3
    except KeyboardInterrupt:
        print("Interrupted. Finished rows are saved; --render writes their pages.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
