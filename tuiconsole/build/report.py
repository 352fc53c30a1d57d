"""What PlatformIO's output says about its progress and the firmware's size."""

import re
from dataclasses import dataclass

_SIZE = re.compile(r"(RAM|Flash):.*\(used (\d+) bytes from (\d+) bytes\)")
_PERCENT = re.compile(r"(\d{1,3})(?:\.\d+)? ?%")
_DOWNLOAD = re.compile(r"\w+ Manager: Installing (?!symlink://|file://)")


@dataclass(frozen=True)
class Usage:
    used: int = 0
    total: int = 0

    def __str__(self) -> str:
        if not self.total:
            return "not reported"
        return f"{self.used:,} of {self.total:,} bytes ({self.used / self.total:.0%})"


@dataclass
class Report:
    """`units` is a guess at how many files will be compiled."""

    units: int
    compiled: int = 0
    fraction: float = 0
    stage: str = "starting PlatformIO"
    ram: Usage = Usage()
    flash: Usage = Usage()

    def read(self, line: str) -> None:
        if size := _SIZE.match(line):
            setattr(self, size[1].lower(), Usage(int(size[2]), int(size[3])))
        elif _DOWNLOAD.match(line):
            self.stage = "downloading"
        elif line.startswith("Compiling "):
            self.compiled += 1
            self.stage = "compiling"
            self.fraction = 0.9 * self.compiled / max(self.units, self.compiled + 5)
        elif line.startswith("Linking "):
            self.stage, self.fraction = "linking", 0.95
        elif line.startswith("Configuring upload protocol"):
            self.stage, self.fraction = "uploading", 0
        elif self.stage == "uploading" and (percent := _PERCENT.search(line)):
            self.fraction = min(int(percent[1]) / 100, 1)
