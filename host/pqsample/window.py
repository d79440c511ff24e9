"""Count a user's samples on the device, one value a bin, however wide its port is."""

from dataclasses import replace

import numpy as np

from pqsample_gateware.spec.cores import OWN_ARGUMENTS
from pqsample_gateware.spec.protocol import BIN_BITS, Destination

from .catalogue.base import Sampler
from .catalogue.own import OwnCore
from .connection import Connection
from .distribution import Distribution
from .histogram import Histogram, read_bank
from .runner import Progress
from .work import jobs_for

BINS = 1 << BIN_BITS


def fits_window(chosen: Sampler, distribution: Distribution) -> bool:
    """Whether ``count_in_window`` serves. A sample of 8 bits has a bin for each value anyway."""
    if not isinstance(chosen, OwnCore) or chosen.width <= BIN_BITS:
        return False
    least = 0 if chosen.unsigned else -(1 << chosen.width - 1)
    end = distribution.lowest + len(distribution.probabilities)
    return (
        len(distribution.probabilities) < BINS
        and least <= distribution.lowest
        and end <= least + (1 << chosen.width)
    )


def count_in_window(
    connection: Connection,
    chosen: Sampler,
    seed: bytes,
    count: int,
    distribution: Distribution,
    progress: Progress,
) -> Histogram:
    """The bins start at the distribution's lowest value. The last is beyond it, and takes far outliers."""
    arguments = OWN_ARGUMENTS.pack(lowest=distribution.lowest % (1 << 32), counting=1)
    jobs = (replace(job, arguments=arguments) for job in jobs_for(chosen, seed, count))
    banks = range(connection.description.engine(chosen.core).slots)
    with connection.session():
        for _ in connection.run(jobs, Destination.HISTOGRAM, progress):
            pass
        counts = np.sum([read_bank(connection.channel, bank, BINS) for bank in banks], axis=0)
    return Histogram(distribution.lowest, 1, counts)
