"""The limits of ``cdt-sort``."""

MAX_BATCH = 5120
