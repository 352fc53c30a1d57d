"""The least that a Textual app with NumPy can be; screen.py times its start-up."""

import numpy as np
from textual.app import App, ComposeResult
from textual.widgets import Static


class Minimal(App[None]):
    def compose(self) -> ComposeResult:
        yield Static(f"Drawn {np.ones(1).size}")


if __name__ == "__main__":
    Minimal().run()
