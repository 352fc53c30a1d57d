"""Cortex-M4F instructions and RAM of the echo state networks, as `tuiconsole bench` counts them."""

import asyncio

from tuiconsole.api import Fleet, bench, load_model

NINE_CHANNELS = [sensor + axis for sensor in ("acc", "gyr", "mag") for axis in "XYZ"]
FIGURES = ("train_instructions", "infer_instructions", "features_instructions", "ram_bytes")


async def main() -> None:
    known = load_model("posture-sgd").changed({"channels": NINE_CHANNELS})
    print("| model | train | infer | features | RAM, bytes |\n" + "|---" * 5 + "|")
    async with Fleet() as fleet:
        (board,) = await fleet.add_simulated(1, emulated=True)
        for model in (known, load_model("posture"), load_model("posture-large")):
            result = await bench(board, model)
            print(f"| `{model.name}` | {' | '.join(f'{result[key]:,}' for key in FIGURES)} |")


if __name__ == "__main__":
    asyncio.run(main())
