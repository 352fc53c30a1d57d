import json
import os
import sys

import pytest

from tuiconsole.cli import doctor
from tuiconsole.errors import TuiconsoleError
from tuiconsole.links.serial_link import FoundPort

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would scan with the real radio")


def checks(capsys):
    return {check["name"]: check for check in json.loads(capsys.readouterr().out)["checks"]}


def test_what_only_some_uses_need_is_a_warning(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    doctor.doctor(json=True)
    found = checks(capsys)
    assert found.pop("PlatformIO")["state"] == "ok"
    assert set(found) == {"ports", "Bluetooth", "ARM compiler", "QEMU", "terminal"}
    assert all(check["state"] == "warning" and check["mend"] for check in found.values())
    assert "start dbus" in found["Bluetooth"]["mend"]


def test_a_port_without_permission_is_a_problem(capsys, monkeypatch, tmp_path):
    port = str(tmp_path / "tty")
    monkeypatch.setattr(doctor, "find_ports", lambda: [FoundPort(port, "2341:805a", "")])
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != port and access(path, mode))
    with pytest.raises(TuiconsoleError, match="To be mended: ports"):
        doctor.doctor()
    assert "sudo usermod -aG dialout $USER" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("kind", "columns", "mend"),
    [("dumb", 80, "TERM="), ("xterm", 60, "enlarge"), ("xterm", 80, "")],
)
def test_the_terminal(capsys, monkeypatch, kind, columns, mend):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for name, value in {"TERM": kind, "COLUMNS": columns, "LINES": 24}.items():
        monkeypatch.setenv(name, str(value))
    doctor.doctor(json=True)
    said = checks(capsys)["terminal"]["mend"]
    assert mend in said and bool(said) == bool(mend)
