"""Loss curves of a simulated board beside PyTorch's, from the same weights and sample order.

uv run --group torch python bench/against_pytorch.py CREDIT_CARD MNIST [PLOT]
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from numpy.typing import NDArray

from tuiconsole.api import Fleet, Labelled, Model, load_model
from tuiconsole.federation.lessons import fit_model

BATCHES_TO_A_POINT = 25
TOLERANCE = 0.01


def torch_losses(model: Model, weights: NDArray[Any], parts: list[Labelled]) -> list[float]:
    settings, functional = model.network, torch.nn.functional
    assert settings
    flat = torch.tensor(weights.copy(), requires_grad=True)
    optimiser = torch.optim.SGD([flat], lr=settings.learning_rate, momentum=settings.momentum)
    offset, scale = torch.tensor(settings.input_offset), torch.tensor(settings.input_scale)

    def forward(values: Any) -> Any:
        """Values are batch x height x width x channels, as on the board. Softmax is left out."""
        used = 0
        for layer in model.layers:
            planes = values.permute(0, 3, 1, 2)
            if layer.kind == "pool":
                values = functional.max_pool2d(planes, layer.size, layer.stride).permute(0, 2, 3, 1)
                continue
            # A dense layer is a convolution whose kernel covers its whole input.
            size = layer.size if layer.kind == "conv" else layer.takes[:2]
            shape = (layer.gives[2], *size, layer.takes[2])
            count = int(np.prod(shape))
            kernels = flat[used : used + count].view(shape).permute(0, 3, 1, 2)
            biases = flat[used + count : used + count + shape[0]]
            used += count + shape[0]
            values = functional.conv2d(planes, kernels, biases, layer.stride or 1).permute(
                0, 2, 3, 1
            )
            if layer.activation not in ("linear", "softmax"):
                values = getattr(torch, layer.activation)(values)
        return values.flatten(1)

    def step(x: Any, y: Any) -> float:
        inputs = (x.float().view(-1, *model.shape) - offset) * scale
        if model.classifies:
            loss = functional.cross_entropy(forward(inputs), y)
        else:
            loss = functional.mse_loss(forward(inputs), inputs.flatten(1))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return float(loss.item())

    def mean_loss(part: Labelled) -> float:
        x = torch.tensor(part.x)
        y = torch.zeros(len(x)) if part.y is None else torch.tensor(part.y)
        return float(np.mean(list(map(step, x.split(model.batch), y.split(model.batch)))))

    return list(map(mean_loss, parts))


async def compare(name: str, path: Path, epochs: int, axes: Any) -> float:
    model, lesson, _ = fit_model(load_model(name), path, None, {})
    order = np.tile(lesson.deal(1, None, model.seed)[0], epochs)
    step = BATCHES_TO_A_POINT * model.batch
    picked = [lesson.pick(order[at : at + step]) for at in range(0, len(order) - step + 1, step)]
    parts = [part for part in picked if isinstance(part, Labelled)]
    async with Fleet() as fleet:
        (board,) = await fleet.add_simulated(1)
        await board.select_model(model)
        theirs, ours = torch_losses(model, await board.weights(), parts), []
        for part in parts:
            await board.train(part)
            ours.append((await board.refresh()).loss)
    gap = float(np.max(np.abs(np.divide(ours, theirs) - 1)))
    seen = np.arange(1, len(parts) + 1) * step
    axes.plot(seen, theirs, color="#e69f00", linewidth=4, label="PyTorch")
    axes.plot(seen, ours, color="#0072b2", linewidth=1, label="simulated board")
    axes.set(title=name, xlabel="samples", ylabel="loss")
    axes.legend()
    print(f"{name}: the largest gap over {seen[-1]:,} samples is {gap:.4%}")
    return gap


async def main(credit_card: Path, mnist: Path, plot: Path = Path("loss-curves.png")) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    gaps = [
        await compare("autoencoder", credit_card, 20, left),
        await compare("cnn", mnist, 1, right),
    ]
    figure.savefig(plot, dpi=90)
    if max(gaps) > TOLERANCE:
        sys.exit(f"The curves are more than {TOLERANCE:.0%} apart.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        asyncio.run(main(*map(Path, sys.argv[1:4])))
