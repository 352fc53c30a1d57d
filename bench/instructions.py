"""Cortex-M4F instructions and RAM of the shipped networks, and of the shapes in bench/shapes.

It fails if a figure is more than 3% above bench/instructions.json; --record rewrites that file.
"""

import asyncio
import json
import math
import sys
from pathlib import Path
from typing import Any

from tuiconsole.api import Fleet, Model, bench, load_model

HERE = Path(__file__).parent
RECORD = HERE / "instructions.json"
SHIPPED = (
    "autoencoder",
    "cnn",
    "cnn-nano",
    "cnn-small",
    "mlp",
    "posture-cnn",
    "tifed",
    "tifed-paper",
    "tifed-small",
    "tifed-head",
)
FIGURES = ("train_instructions", "infer_instructions", "ram_bytes")
GROWTH = 1.03


def multiply_adds(model: Model) -> tuple[int, int]:
    """To train and to infer. Behind a pool, only the winning positions have a gradient."""
    layers, train, infer = model.layers, 0, 0
    for index, layer in enumerate(layers):
        if layer.kind == "pool":
            continue
        conv = layer.kind == "conv"
        pooled = conv and layers[index + 1].kind == "pool"
        backward = layer.fan_in * math.prod((layers[index + 1] if pooled else layer).gives)
        train += backward * (2 if infer and model.network else 1)
        infer += layer.fan_in * math.prod(layer.gives)
    return infer + train, infer


async def measure(models: list[Model]) -> dict[str, dict[str, Any]]:
    async with Fleet() as fleet:
        (board,) = await fleet.add_simulated(1, emulated=True)
        results = [await bench(board, model) for model in models]
    return {m.name: {key: r[key] for key in FIGURES} for m, r in zip(models, results, strict=True)}


def main() -> None:
    models = [*map(load_model, SHIPPED), *map(load_model, sorted(HERE.glob("shapes/*.toml")))]
    found = asyncio.run(measure(models))
    print(
        "| model | train | a multiply-add | infer | a multiply-add | RAM, bytes |"
        + "\n"
        + "|---" * 6
        + "|"
    )
    for model in models:
        (train, infer, ram), work = found[model.name].values(), multiply_adds(model)
        cells = f"{train:,} | {train / work[0]:.2f} | {infer:,} | {infer / work[1]:.2f} | {ram:,}"
        print(f"| `{model.name}` | {cells} |")
    if "--record" in sys.argv:
        RECORD.write_text(json.dumps(found, indent=2) + "\n")
    recorded = json.loads(RECORD.read_text())
    if grown := [
        f"{name}: {key} grew from {recorded[name][key]:,} to {value:,}"
        for name, figures in found.items()
        for key, value in figures.items()
        if value > GROWTH * recorded[name][key]
    ]:
        sys.exit("\n".join(grown))


if __name__ == "__main__":
    main()
