"""``pqsample list``."""

from . import options
from .terminal import show, show_json, table


def list_samplers(as_json: options.Json = False) -> None:
    """Show the samplers, with their parameters and defaults."""
    from pqsample_boards.images import IMAGES
    from pqsample_boards.targets import board_names

    from ..catalogue import NAMES, entry

    kinds = [entry(name) for name in NAMES]
    if as_json:
        show_json(
            [
                {
                    "name": k.name,
                    "summary": k.summary,
                    "parameters": {p.name: p.default for p in k.parameters},
                }
                for k in kinds
            ]
        )
        return
    for kind in kinds:
        rows = ((f"  {p.name}", p.default or "-", p.help) for p in kind.parameters)
        show(f"{kind.name}: {kind.summary}", table(["", "", ""], rows), "")
    for image in IMAGES.values():
        show(f"image {image.name}: {', '.join(core.name for core in image.cores)}")
    show(f"boards: {', '.join(board_names())}")
