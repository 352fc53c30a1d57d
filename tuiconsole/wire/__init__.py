"""The protocol, without I/O or a clock of its own."""
