"""Run by mainline nextpnr before it routes, to keep the router on one thread.

The router cuts the chip into quarters, with a thread for each. The threads race for wires on the borders,
so a busy machine can give other bits, and no option turns them off. But the borders lie at the medians of
the nets' centres, and a net without pins has its centre at 0, 0. Enough of those move the borders to the
design's top left corner. They stop short of column 0, or the router would search the whole chip for each pin
there.
"""

from typing import Any

ctx: Any = globals()["ctx"]  # from nextpnr


def at_the_edge(net: Any) -> bool:
    """Whether the router puts the net's centre in row or column 0."""
    places = [ctx.getBelLocation(port.cell.bel) for port in (net.driver, *net.users) if port.cell]
    return min(sum(place.x for place in places), sum(place.y for place in places)) <= len(net.users)


first_inside = sum(at_the_edge(entry.second) for entry in ctx.nets) + 1
for number in range(len(ctx.nets) - 2 * first_inside):
    ctx.createNet(f"$unconnected{number}")
