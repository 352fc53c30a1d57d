import asyncio
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.flower.program import executable, free_port
from tuiconsole.federation.flower.site_end import serve

EXAMPLE = Path(__file__).parents[2] / "examples" / "flower"


@pytest.mark.slow
@pytest.mark.parametrize(("strategy", "step"), [("FedAvg", 4), ("FedMedian", 3)])
async def test_the_example_runs_on_a_stock_superlink(tmp_path, monkeypatch, strategy, step):
    app, port, evaluated = tmp_path / "app", free_port(), []
    app.mkdir()
    for name in ("pyproject.toml", "server_app.py"):
        (app / name).write_text((EXAMPLE / name).read_text().replace("FedAvg", strategy))
    hub = f"127.0.0.1:{port}"
    (tmp_path / "config.toml").write_text(f'[superlink.here]\naddress = "{hub}"\ninsecure = true\n')
    monkeypatch.setenv("FLWR_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(executable("flwr").parent), prepend=os.pathsep)

    def site(gain, examples):
        async def handler(kind, parcel):
            weights = parcel.arrays.get("w", np.zeros(2, "float32"))
            if kind == "stock-train":
                return Parcel({"num-examples": examples}, {"w": weights + gain})
            evaluated.append((kind, parcel.fields["server-round"], weights.tolist()))
            return Parcel({"num-examples": examples, "accuracy": 0.5}, {})

        return serve(hub, handler, None, asyncio.Event())

    link = subprocess.Popen(
        ["flower-superlink", "--insecure", "--host=127.0.0.1", f"--port={port}"]
    )
    try:
        sites = asyncio.gather(site(1, 10), site(5, 30))
        while subprocess.run(["flwr", "list", "here"]).returncode:
            await asyncio.sleep(1)
        subprocess.run(["flwr", "run", app, "here"], check=True)
        await sites
    finally:
        link.terminate()
        link.wait()
    assert evaluated == [("stock-evaluate", n, [n * step] * 2) for n in (1, 1, 2, 2, 3, 3)]
