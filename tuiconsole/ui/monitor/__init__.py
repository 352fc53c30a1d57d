"""The serial monitor: what the log pane shows, how, and the keys that steer it."""
