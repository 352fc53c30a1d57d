"""The options that `train` and `hub` have in common."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from tuiconsole.federation.merge import NAMES
from tuiconsole.federation.plan import Plan
from tuiconsole.profiles.models import Model, parse_settings

_MERGE_HELP = f"The rule: {', '.join(NAMES)}. By default, the model's own."


@dataclass(frozen=True)
class Rounds:
    """How the rounds go.

    Args:
        seed: Of the model's fixed weights, and of the order of the data.
        split: How data is dealt to boards: iid, folders, classes:K or dirichlet:A.
        layers: What a TIFeD board trains: all, single (one layer, in rotation) or fixed.
        count: How many rounds the data is spread over. By default, the model's schedule decides.
        quorum: The fraction of the boards (at a hub, sites) that a round needs. By default, half.
        timeout: Seconds after which a round goes on without a slow board.
        settings: Change a setting of the model, as KEY=VALUE. May be repeated.
    """

    seed: int | None = None
    split: str | None = None
    layers: str = Plan.layers
    merge: Annotated[str | None, Parameter(help=_MERGE_HELP)] = None
    count: Annotated[int | None, Parameter(name="--rounds")] = None
    quorum: float = Plan.quorum
    timeout: float | None = None
    settings: Annotated[tuple[str, ...], Parameter(name="--set")] = ()

    def plan(self, model: Model, **rest: Any) -> Plan:
        changes = parse_settings(self.settings) | ({} if self.seed is None else {"seed": self.seed})
        return Plan(
            model.changed(changes, "--set or --seed"),
            split=self.split,
            rounds=self.count,
            layers=self.layers,
            merge=self.merge,
            quorum=self.quorum,
            timeout=self.timeout,
            **rest,
        )


RoundOptions = Annotated[Rounds, Parameter(name="*", group="Rounds")]
USUAL_ROUNDS = Rounds()
