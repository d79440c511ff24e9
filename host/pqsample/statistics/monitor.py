"""Follow a long run, and end it early."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .report import Report

LOOKING_SHARE = 0.05  # of the time, at most: a device stands still while its histogram is read


@dataclass
class Monitor:
    """``watch`` gets the histogram so far, as a report with no tests, at most once in ``seconds``.

    Call ``stop``, from a signal handler or another thread too, to have the verdict on what has been counted.
    """

    watch: Callable[[Report], None] | None = None
    seconds: float = 1.0
    stopped: bool = False
    _last_look: float | None = field(default=None, init=False, repr=False)
    _cost: float = field(default=0.0, init=False, repr=False)

    def stop(self) -> None:
        self.stopped = True

    def offer(self, glimpse: Callable[[], Report]) -> None:
        """The run calls this whenever it could give a ``glimpse``."""
        now = time.monotonic()
        if self._last_look is None:
            self._last_look = now
        if self.watch and now - self._last_look >= max(self.seconds, self._cost / LOOKING_SHARE):
            self.watch(glimpse())
            self._last_look = time.monotonic()
            self._cost = self._last_look - now
