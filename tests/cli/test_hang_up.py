"""The real program on a pseudo-terminal, which then goes away."""

import os

import pytest
from helpers import call, objects
from terminal_session import Session, long_run

from tuiconsole.runs.orphans import orphans
from tuiconsole.runs.record import find_run, run_folders


@pytest.mark.parametrize(("command", "signalled"), [((), True), ((), False), (("demo",), False)])
def test_an_idle_console_and_the_demo_just_exit(command, signalled):
    with Session(*command, "--sim", 1, signalled=signalled) as session:
        session.sees("sim1")
        session.hang_up()
        assert session.process.wait(30) == 0


@pytest.mark.parametrize("signalled", [True, False])
def test_train_carries_on_to_its_end(tmp_path, signalled):
    model, data = long_run(tmp_path, 240)
    with Session(
        "train", "--sim", 2, "--model", model, "--data", data, signalled=signalled
    ) as session:
        session.sees("round 1/")
        session.hang_up()
        assert session.process.wait(60) == 0
    assert find_run().result["rounds"] == 240


def test_the_next_console_takes_a_run_over_and_ends_as_the_unbroken_one(tmp_path):
    model, data = long_run(tmp_path, 1800)
    with Session("--sim", 2) as first:
        first.sees("sim2")
        first.sees("is on", f"am{model}\r")
        first.sees("dirichlet", f"f{data}\r")
        os.write(first.master, b"\r\r")
        first.until(lambda: run_folders() and find_run().metrics())
        first.hang_up()
        first.until(lambda: orphans() and orphans()[0].run)
        with Session() as second:
            second.sees("leave it")
            os.write(second.master, b"\r")
            second.until(lambda: first.process.poll() is not None)
            second.until(
                lambda: "goes on after round" in (find_run().folder / "log.txt").read_text()
            )
            second.hang_up()
            second.until(orphans)
            resumed = objects(call("resume", "--json"))[-1]
    assert [line["round"] for line in find_run().metrics()] == list(range(1, 1801))
    unbroken = objects(call("train", "--sim", 2, "--model", model, "--data", data, "--json"))[-1]
    assert resumed["boards"] == unbroken["boards"] and not orphans()
