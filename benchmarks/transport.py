"""How fast the links and the host carry samples."""

from dataclasses import asdict

from pqsample import rates
from pqsample_boards.images import CDT

from . import boards, digests
from .markdown import NOT_MEASURED, millions, number, prose, ratio, table
from .software import processor
from .store import Figures, Notify, Record, Row

# With the SoC, these decide how many cycles an exchange takes.
_DRIVER = "device", "benchmark/throughput.py"


class Links(Row):
    name = "links/cdt"

    def origin(self) -> Record:
        driver = digests.of_files(digests.HOST / name for name in _DRIVER)
        return {"verilog": boards.digest(CDT), "driver": driver}

    def measure(self, notify: Notify) -> Record:
        uart, etherbone = rates.link_rates()
        rows = {str(row): rate.bytes_per_second for row, rate in rates.etherbone_row_rates().items()}
        return {"uart": asdict(uart), "etherbone": asdict(etherbone), "etherbone_rows": rows}


class Host(Row):
    name = "host/npy"

    def origin(self) -> None:
        return None

    def measure(self, notify: Notify) -> Record:
        return asdict(rates.host_rates()) | {"processor": processor()}


def delivered(figures: Figures, row: int | None) -> float | None:
    """Etherbone's bytes a second, for one long job or with ``row`` samples a seed."""
    links = figures[Links()]
    part, key = ("etherbone_rows", str(row)) if row else ("etherbone", "bytes_per_second")
    rates: dict[str, float] = links.get(part, {})
    return rates.get(key)


def blocks(figures: Figures) -> list[str]:
    links, host = [], []
    for key, title in ("uart", "UART, 3 Mbaud"), ("etherbone", "Etherbone, 100 Mbit/s"):
        link = figures[Links()].get(key, {})
        links.append(
            [
                title,
                number(ratio(link.get("modelled_delay_seconds"), 1e-3)),
                millions(link.get("bytes_per_second"), NOT_MEASURED),
                f"{link['share_of_line']:.1%}" if link else "",
                millions(link.get("samples_per_second")),
            ]
        )
    for case in figures[Host()].get("npy", []):
        seeds = f"{case['row']:,} a seed" if case["row"] else "one seed"
        speeds = case["cpu_samples_per_second"], case["cpu_bytes_per_second"], delivered(figures, case["row"])
        host.append([f"{case['width']}-bit samples, {seeds}", *map(millions, speeds)])
    return [
        prose("""The links are timed in the simulated board's own cycles, with a turn-round added to every
            exchange, for `cdt`'s samples packed to their width."""),
        table(["Link", "Turn-round, ms", "MB/s", "Of the line rate", "Million samples/s"], links),
        prose(f"""The host decodes recorded frames, checks them and writes `.npy`. Its figures are the best
            of five tries of process CPU time ({figures[Host()].get("processor", NOT_MEASURED)}). Beside them
            is what Etherbone delivers of the same work; short rows are slower on both, since each seed is a
            job."""),
        table(["Host", "Million samples/s", "MB/s", "Etherbone, MB/s"], host or [[NOT_MEASURED, "", "", ""]]),
    ]
