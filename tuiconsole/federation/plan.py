"""What a run is asked to do, and how a caller follows it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuiconsole.boards.control import Control
from tuiconsole.data import splits
from tuiconsole.errors import InputError
from tuiconsole.federation.merge import NAMES, RULES
from tuiconsole.profiles.models import Model

MAX_ROUNDS = 100_000
LAYER_MODES = {
    "all": "every board trains the whole network",
    "single": "each board trains one layer, and the layers rotate",
    "fixed": "each board trains one layer, always the same",
}


@dataclass(frozen=True)
class Plan:
    """With no `data`, boards learn from their own sensors, a batch of each class a round."""

    model: Model
    data: Path | None = None
    test: Path | None = None
    split: str | None = None
    share: str = "console"
    rounds: int | None = None  # by default the model's schedule decides
    units: Mapping[str, str] = field(default_factory=dict)
    layers: str = "all"
    merge: str | None = None  # by default the model's own rule
    validation: Path | float | None = None  # other data, or the fraction of `data` to hold out
    quorum: float = 0.5
    timeout: float | None = None  # seconds for a board's round; by default from its earlier ones
    sites: int = 0  # at a hub, how many to wait for; they have the data

    def __post_init__(self) -> None:
        if self.model.input and self.data is None and not self.sites:
            raise InputError(f"Model {self.model.name} learns from examples: give the data.")
        if self.rounds is not None and not 1 <= self.rounds <= MAX_ROUNDS:
            raise InputError(f"The number of rounds must be 1 to {MAX_ROUNDS:,}.")
        if self.share not in ("console", "ble", "off"):
            raise InputError(f"Unknown way to share '{self.share}': use console, ble or off.")
        if self.split:
            splits.check_split(self.split)
            if self.data is None and not self.sites:
                raise InputError("A split needs recordings to deal out: give the data too.")
        if isinstance(self.validation, float) and not (self.data and 0 < self.validation <= 0.5):
            raise InputError("A validation fraction needs data, and must be above 0 and up to 0.5.")
        if not 0 < self.quorum <= 1:
            raise InputError("The quorum is a fraction of the boards, above 0 and up to 1.")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError("The timeout must be above 0 seconds.")
        self._check_merging()

    @property
    def rule(self) -> str:
        if self.model.has_ledger:
            return "ledger"
        return self.merge or (self.model.dfa.merge if self.model.dfa else "weighted")

    @property
    def merges_centrally(self) -> bool:
        return self.share == "console" and not self.model.has_ledger

    def _check_merging(self) -> None:
        model, name = self.model, self.model.name
        if self.layers not in LAYER_MODES:
            raise InputError(f"Unknown training mode '{self.layers}': use all, single or fixed.")
        if self.layers != "all" and not (model.dfa and self.merges_centrally):
            raise InputError("Single layers are trained by TIFeD models, shared by the console.")
        if self.merge is None:
            return
        if self.merge not in NAMES:
            raise InputError(f"Unknown merge rule '{self.merge}': use {', '.join(NAMES)}.")
        if (self.merge == "ledger") != model.has_ledger:
            has = "merges exactly, by its ledger" if model.has_ledger else "has no ledger"
            raise InputError(f"Model {name} {has}, so the {self.merge} rule does not apply.")
        if not (model.has_ledger or model.dfa) and RULES[self.merge].integers_only:
            raise InputError(f"The {self.merge} mean is for TIFeD; model {name} has float weights.")
        if not (self.merges_centrally or model.has_ledger):
            raise InputError(f"The {self.merge} rule needs the console to share the weights.")


@dataclass(frozen=True)
class Watcher:
    """How a caller follows a run, and steers it."""

    progress: Callable[[float, str], None] = lambda fraction, stage: None
    note: Callable[[str], None] = lambda text: None
    round_ended: Callable[[dict[str, Any]], None] = lambda metrics: None
    control: Control = field(default_factory=Control)
