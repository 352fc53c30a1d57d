"""The palette's `train` reads its examples once, however many boards are new to them."""

from helpers import write_images

from tuiconsole.api import Fleet, load_model, read_examples
from tuiconsole.commands.runner import Runner
from tuiconsole.commands.table import BY_NAME
from tuiconsole.federation import fitting, lessons


async def test_new_networks_share_one_reading(tmp_path, monkeypatch):
    paths = []

    def counted(path, stated):
        paths.append(path)
        return read_examples(path, stated)

    for module in (fitting, lessons):
        monkeypatch.setattr(module, "read_examples", counted)
    images = write_images(tmp_path / "images.npz")
    async with Fleet() as fleet:
        boards = await fleet.add_simulated(3)
        for board in boards:
            await board.select_model(load_model("mlp"))
        await Runner(fleet).run(BY_NAME["train"], [str(images)])
        assert all(board.trained for board in boards)
    assert paths == [images]
