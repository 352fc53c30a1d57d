"""The weights pane while it has the keys: any tensor, down to single weights, and compared."""
