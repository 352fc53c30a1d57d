from console_driver import SMALL, console
from pretend_usb import needs_compiler, pretend_usb

pytestmark = needs_compiler


async def test_a_build_shows_beside_the_log_until_it_is_closed(monkeypatch):
    async with pretend_usb(monkeypatch), console(1, SMALL) as operator:
        await operator.does(":", *"build", "enter", *"gadget", "enter", outcome="Built gadget")
        await operator.sees("Build · gadget", "SUCCESS", "RAM 1,000 of 10,000", "Serial log")
        operator.press("escape")
        await operator.until(lambda: "Build · gadget" not in operator.screen)
        await operator.sees("Weights")


async def test_flashing_can_be_cancelled_and_done_again(monkeypatch):
    keys = (":", *"flash", "enter", "enter", "enter", *"yes", "enter")
    async with pretend_usb(monkeypatch) as usb, console() as operator:
        port, usb.hangs = usb.plug(1), True
        operator.press(*keys)
        await operator.sees(f"Flash · {port}", f"{port}: uploading", "flashing")
        await operator.until(lambda: usb.uploads)
        await operator.does("escape", outcome="Cancelled flash")
        usb.hangs = False
        await operator.does(*keys, outcome="sim-0001 runs firmware")
