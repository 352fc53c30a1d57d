"""The version that a board reports once it runs the shipped firmware."""

import re

from tuiconsole.home import SHIPPED


def firmware_version() -> str:
    source = (SHIPPED / "firmware/lib/node/src/node/requests.cpp").read_text("utf-8")
    return str(re.findall(r'kFirmwareVersion\[\] = "(.+)"', source)[0])
