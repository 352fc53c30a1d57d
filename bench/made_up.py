"""Inputs that nothing was tuned on: recordings, images, a model and past runs, of any size."""

import asyncio
import os
import shutil
from pathlib import Path

import numpy as np

from tuiconsole.api import Fleet, Plan, load_model, train
from tuiconsole.runs.record import Run

LABELS = ("moving", "sitting", "standing")
WEARERS, ROWS_A_FILE, IMAGES, BOARDS, ROUNDS, RUNS = 8, 6_000, 6_000, 8, 40, 20
_POSTURE = Path(__file__).parents[1] / "profiles" / "models" / "posture.toml"


class Inputs:
    """`times` is 1 for the small input. `scale` enlarges its recordings and images alone."""

    def __init__(self, folder: Path, times: int, scale: int) -> None:
        self.folder, self.times, self.scale = folder / f"times-{times}", times, scale
        self.boards, self.rounds = BOARDS * times, ROUNDS * times
        self.recordings, self.images = self.folder / "recordings", self.folder / "images.npz"
        self.roomy, self.backup = self.folder / "roomy.toml", self.folder / "fleet.state"
        self.home = self.folder / "home"

    def make(self) -> None:
        random = np.random.default_rng(self.times)
        self._record(random)
        y = random.integers(10, size=IMAGES * self.times * self.scale)
        x = random.integers(128, size=(10, 28, 28), dtype=np.uint8)[y]
        np.savez(self.images, x=x + random.integers(128, size=x.shape, dtype=np.uint8), y=y)
        self.roomy.write_text(
            _POSTURE.read_text().replace("origins = 16", f"origins = {self.boards}")
        )
        os.environ["TUICONSOLE_HOME"] = str(self.home)
        asyncio.run(self._make_runs())

    def _record(self, random: np.random.Generator) -> None:
        header, time = "timestamp,accX,accY,accZ,gyrX,gyrY,gyrZ", 20 * np.arange(ROWS_A_FILE)
        for wearer in range(WEARERS):
            (folder := self.recordings / f"wearer{wearer}").mkdir(parents=True)
            for index, label in enumerate(LABELS):
                rows = random.normal(np.eye(6)[index], [0.1] * 3 + [20] * 3, (ROWS_A_FILE, 6))
                first, table = folder / f"{label}.0.csv", np.column_stack([time, rows])
                np.savetxt(first, table, "%d" + ",%.4f" * 6, header=header, comments="")
                for copy in range(1, self.times * self.scale):
                    os.link(first, folder / f"{label}.{copy}.csv")

    async def _make_runs(self) -> None:
        long = await self._run("long", 2, Plan(load_model("posture-sgd"), rounds=self.rounds))
        await self._run("wide", self.boards, Plan(load_model("posture"), self.recordings, rounds=1))
        once = load_model("cnn-features").changed({"epochs": 1})
        await self._run("convolutions", 1, Plan(once, self.images, rounds=1))
        for copy in range(RUNS * self.times):
            shutil.copytree(long, long.with_name(f"copy-{copy}"), copy_function=os.link)
        cut = Run(Path(shutil.copytree(long, long.with_name("cut"))))
        for path in (cut.folder / "result.json", *cut.checkpoints().values()):
            if path.stem == "result" or int(path.stem[-6:]) > self.rounds // 2:
                path.unlink()

    async def _run(self, name: str, count: int, plan: Plan) -> Path:
        async with Fleet() as fleet:
            boards = await fleet.add_simulated(count)
            run = Path((await train(boards, plan))["run"])
            if name == "wide" and (backup := await boards[0].back_up()):
                shutil.copy(backup, self.backup)
        return run.rename(run.with_name(name))
