import pytest
from helpers import eventually

from tuiconsole.api import Mode, TuiconsoleError, share

COLOURS = {Mode.USB: {"red"}, Mode.BLE: {"blue"}, Mode.BOTH: {"red", "blue"}}


async def test_the_button_steps_through_the_modes_and_their_colours(plug_in):
    board, process = await plug_in("nano33-rev2")
    for mode, colour in COLOURS.items():
        await process.press(0)
        await eventually(lambda colour=colour: process.lamps()[-1] == colour)
        assert (await board.refresh()).mode is mode


async def test_success_is_green_and_failure_blinks_red(plug_in, twin):
    board, process = await plug_in("nano33")
    await board.persist()
    await eventually(lambda: {"green"} in process.lamps())
    await twin.select_mode(Mode.USB)
    with pytest.raises(TuiconsoleError, match="not in range"):
        await share(board, twin, by_radio=True)
    await eventually(lambda: process.lamps()[-4:] == [{"red"}, set()] * 2)


async def test_a_board_with_one_led_blinks_it_and_has_a_button_too(plug_in):
    board, process = await plug_in("esp32")
    await process.press(0)
    await eventually(lambda: process.lamps()[-3:] == [set(), {"led"}, set()])
    await board.until(lambda status: status.mode is Mode.USB)
