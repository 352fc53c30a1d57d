"""The heatmap explorer by keys, against the weights that the boards really hold."""

import numpy as np
import pytest
from console_driver import SMALL, console, digits, start_paused
from rich.cells import cell_len

from tuiconsole.boards.views import Heatmap, Window
from tuiconsole.profiles.models import load_model, model_names
from tuiconsole.ui import filling
from tuiconsole.ui.cells import distinct
from tuiconsole.ui.explorer.tensors import exactly, tensors_of
from tuiconsole.ui.explorer.viewport import Viewport
from tuiconsole.ui.shades import Steady, shades


@pytest.mark.parametrize("name", model_names())
async def test_a_board_and_the_console_shrink_a_window_alike(fleet, name):
    (board,) = await fleet.add_simulated(1)
    await board.select_model(model := load_model(name))
    state, tensors = (await board.weights()).ravel(), tensors_of(model)
    assert np.array_equal(np.concatenate([(await t.read(board)).ravel() for t in tensors]), state)
    for tensor in (tensor for tensor in tensors if not tensor.biases):
        window, layer = Window(1, 2, 37, 501), tensor.layer.position
        theirs = await board.heatmap(7, 11, layer, window)
        ours = Heatmap.of(await tensor.read(board), 7, 11, window)
        assert (theirs.full_shape, theirs.scale) == (ours.full_shape, ours.scale)
        np.testing.assert_allclose(abs(theirs.cells), abs(ours.cells), atol=ours.scale / 127)
        assert (await board.heatmap(7, 11, layer, Window(60_000, 60_000))).cells.size == 0


@pytest.mark.parametrize(("model", "inputs"), [("cnn", 32), ("tifed", 200)])
async def test_the_cursor_reads_exact_weights_and_biases(model, inputs, tmp_path):
    async with console(1, SMALL) as operator:
        await operator.does("m", *model, "enter", outcome="is on sim1")
        await operator.does("t", *digits(tmp_path), "enter", outcome="learned")
        held = await operator.fleet["sim1"].weights()
        weights, biases = held[-10 * inputs - 10 : -10].reshape(10, -1), held[-10:]
        operator.press("W", "[", "[", *"++++++", "down", "down", "right", "right", "right")
        await operator.sees("class 2, input 3", f" {exactly(weights[2, 3])} ", "columns 0-17")
        operator.press("end")
        await operator.sees(f"class 9, input {inputs - 1}", f" {exactly(weights[9, -1])} ")
        operator.press("]", "down")
        await operator.sees("biases · 10×1", "class 1 ", f" {exactly(biases[1])} ")
        operator.press("escape")
        await operator.sees("Serial log", f"10 classes × {inputs} inputs")


async def test_boards_are_compared_and_a_locked_scale_stays():
    async with console(3) as operator:
        first, second, _ = operator.fleet
        await operator.does("t", *"sit", "enter", outcome="sim1 learned")
        await operator.does("down", "t", *"mov", "enter", outcome="sim2 learned")
        ours, theirs = await second.weights(), await first.weights()
        operator.press("W", "w", "w")
        await operator.sees("side by side", "sim3", exactly(ours[0, 0]))
        operator.press("w", "down")
        await operator.sees("sim2 − sim1", f" {exactly(ours[1, 0] - theirs[1, 0])} = ")
        operator.press("O")
        await operator.sees("sim2 − sim3")
        operator.press("w")
        await operator.sees("· live", largest := f"+{abs(ours).max():.3g} ")
        operator.press("S", "tab", "tab")
        await operator.sees("sim1", "locked", largest)
        operator.press("escape")
        await operator.sees("Weights · sim1", "locked", largest)


async def test_the_change_is_counted_from_the_last_share_or_a_mark():
    async with console(2) as operator:
        board = operator.fleet["sim1"]
        await operator.does("t", *"mov", "enter", outcome="sim1 learned")
        operator.press("W", "w")
        await operator.sees("change since it was first read")
        await operator.does("s", "enter", outcome="agree on weights")
        await operator.sees("change since the last share", "all zero")
        shared = await board.weights()
        await operator.does("t", *"sit", "enter", outcome="sim1 learned")
        await operator.sees(f" {exactly((await board.weights() - shared)[0, 0])} = ")
        operator.press("M")
        await operator.sees("change since the mark", "all zero")


async def test_the_change_of_a_round(tmp_path):
    async with console(2) as operator:
        await start_paused(operator, digits(tmp_path, 1200))
        board, control = operator.fleet["sim1"], operator.fleet.control
        operator.press("W", "[", "w")
        await operator.sees("change since it was first read")
        for done, since in ((1, "the rounds began"), (2, "round 1")):
            before = (await board.weights())[-10]
            operator.press("n")
            await operator.until(lambda done=done: control.resting and control.done == done)
            after = (await board.weights())[-10]
            await operator.sees(
                f"change since {since}", f" = {exactly(after)} − {exactly(before)} "
            )


async def test_every_pane_can_fill_the_screen():
    async with console(1, SMALL) as operator:
        for name, selector in filling.PANES.items():
            pane = operator.app.query_one(selector)
            operator.press("Z", *name, "enter")
            await operator.until(lambda pane=pane: pane.region == (0, 0, 80, 22))
            await operator.back_at_the_panes()
            operator.press("Z")
            await operator.sees("Boards", "Weights", "Serial log", "Learning", "Validation")


def test_the_cursor_stays_in_view_and_reaches_every_weight():
    viewport, dice = Viewport(), np.random.default_rng(0)
    viewport.fit((200, 784), 16, 72)
    for axis, step, zoom in dice.integers((0, -40, -1), (2, 41, 2), (500, 3)).tolist():
        viewport.axes[axis].move(step)
        viewport.zoom(zoom)
        top, left, rows, columns = viewport.window
        assert 0 <= top <= viewport.cursor[0] < top + rows <= 200
        assert 0 <= left <= viewport.cursor[1] < left + columns <= 784
    for _ in range(9):
        viewport.zoom(1)
    assert viewport.window[2:] == (16, 18)


def test_a_steady_shade_is_never_a_whole_step_off():
    steady, weights = Steady(), np.linspace(-1, 1, 999)
    first = steady(weights, 1)
    assert np.array_equal(steady(weights * 1.01, 1), first)
    assert abs(steady(weights * 0.8, 1) - shades(weights * 0.8, 1)).max() == 1
    assert np.array_equal(steady(weights * 0, 1), shades(weights * 0, 1))


@pytest.mark.parametrize("width", [2, 3, 4, 6, 10])
@pytest.mark.parametrize(
    "names",
    [
        ("sitting", "standing", "stairs up", "stairs down", "st"),
        ("walking_upstairs", "walking_downstairs", "walking", "walking_1", "walking_2"),
        ("歩く速い", "歩く遅い", "T-shirt/top", "Trouser", "Sandal", "Shirt", "Sneaker"),
    ],
)
def test_names_that_are_cut_stay_apart(names, width):
    short = distinct(names, width)
    assert len(set(short)) == len(names)
    assert all(0 < cell_len(name) <= width for name in short)
