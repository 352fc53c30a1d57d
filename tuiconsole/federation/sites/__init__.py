"""One federation across machines: a hub, and sites that front their own boards."""
