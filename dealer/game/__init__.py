"""The rules engine: no I/O, no clock and no global state."""
