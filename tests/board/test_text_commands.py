import pytest
import serial
from helpers import reboot


@pytest.fixture
async def board(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.disconnect()
    return board


@pytest.fixture
def type_(fleet, board):
    with serial.Serial(fleet.simulated[0].port, 9600, timeout=10) as monitor:

        def type_(text, until):
            monitor.write(text.encode())
            seen = monitor.read_until(until.encode()).decode()
            assert seen.endswith(until)
            return seen

        yield type_


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
async def test_a_serial_monitor_can_train_validate_infer_and_persist(fleet, board, type_, end):
    for label in "012":
        type_(f"TRAIN{end}", "Label: ")
        type_(label + end, "[CMD=TRAIN]: DONE")
    type_(f"validate sitting{end}", "[CMD=VALIDATE]: DONE")
    assert "sitting: 0 8 0" in type_(f"VALIDATE_DONE{end}", "[CMD=VALIDATE_DONE]: DONE")
    assert type_(f"INFER{end}", "[CMD=INFER]: DONE").count("1 sitting") == 8
    type_(f"PERSISX\bT{end}", "[CMD=PERSIST]: DONE")
    await reboot(fleet, board)
    assert board.seen.status.samples == 24


def test_mistakes_are_named(type_):
    type_("INFER\n", "FAILED: the model has not been trained yet")
    type_("TRAIN 7\n", "FAILED: unknown label '7'")
    type_("JUMP\n", "Unknown command: JUMP")
    type_("SHARE\n", "Counterparty UUID (or Empty for peripheral): ")
    type_("x\nRESET\n", "[CMD=RESET]: DONE")
