"""``pqsample list``."""

from typing import TYPE_CHECKING

from .common import options
from .common.terminal import show, show_json, table

if TYPE_CHECKING:
    from ..catalogue.base import Entry


def list(name: options.Name = None, as_json: options.Json = False) -> None:
    """Show the samplers and operations with their parameters and defaults, or all about one core."""
    from pqsample_boards.images import IMAGES
    from pqsample_boards.targets import board_names

    from .. import catalogue

    kinds = [catalogue.entry(each) for each in ([name] if name else catalogue.names(*catalogue.ON_DEVICES))]
    if as_json:
        show_json(
            [
                {
                    "name": k.name,
                    "kind": k.kind,
                    "summary": k.summary,
                    "parameters": {p.name: p.default for p in k.parameters},
                }
                for k in kinds
            ]
        )
        return
    for kind in kinds:
        rows = ((f"  {p.name}", p.default or "-", p.help) for p in kind.parameters)
        use = " (an operation: `pqsample run`)" if kind.kind == "operation" else ""
        show(f"{kind.name}: {kind.summary}{use}", table(["", "", ""], rows), "")
    if name:
        _show_facts(kinds[0]())
        return
    for image in IMAGES.values():
        show(f"image {image.name}: {', '.join(dict.fromkeys(core.name for core in image.cores))}")
    show(f"boards: {', '.join(board_names())}")


def _show_facts(entry: "Entry") -> None:
    from pqsample_boards.images import IMAGES

    images = [
        image.name for image in IMAGES.values() if entry.core.name in (core.name for core in image.cores)
    ]
    sizes = " or ".join(map(str, entry.seed_sizes())) or "any number of"
    facts = {
        "seed": f"{sizes} bytes" if entry.kind != "operation" else "",
        "output": f"{entry.fixed_count:,} {entry.unit}s a seed"
        if entry.fixed_count and entry.kind == "sampler"
        else "",
        "time": "the same for every seed" if entry.fixed_time else "varies with its rejections",
        "images": ", ".join(images),
        "fields": f"see `pqsample run {entry.name} --help`" if entry.kind == "operation" else "",
    }
    show("With these defaults:", table(["", ""], ((f"  {key}", text) for key, text in facts.items() if text)))
