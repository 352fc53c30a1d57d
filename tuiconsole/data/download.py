"""Downloads well-known data sets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.home import home

Progress = Callable[[str, int, int], None]  # A file's name, its bytes so far, and all (or 0).

_TIMEOUT_S = 15
_FILES = [
    f"{part}-{kind}-ubyte.gz"
    for part in ("train", "t10k")
    for kind in ("images-idx3", "labels-idx1")
]


@dataclass(frozen=True)
class Download:
    mirrors: tuple[str, ...]
    sha256: Mapping[str, str]  # by file name


def _idx_files(*checksums: str) -> dict[str, str]:
    return dict(zip(_FILES, checksums, strict=True))


DOWNLOADS = {
    "mnist": Download(
        (
            "https://ossci-datasets.s3.amazonaws.com/mnist",
            "https://storage.googleapis.com/cvdf-datasets/mnist",
        ),
        _idx_files(
            "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
            "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
            "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
            "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
        ),
    ),
    "fashion-mnist": Download(
        (
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
        ),
        _idx_files(
            "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
            "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
            "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
            "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
        ),
    ),
}


def download(name: str, progress: Progress, mirror: str | None = None) -> Path:
    """The folder that holds the data set. Files that are already whole are kept."""
    if name not in DOWNLOADS:
        raise InputError(f"There is no data set {name!r}; choose {' or '.join(DOWNLOADS)}.")
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise InputError(f"The mirror {mirror!r} must begin with http:// or https://.")
    mirrors = [mirror.rstrip("/")] if mirror else DOWNLOADS[name].mirrors
    folder = home() / "data" / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, sha256 in DOWNLOADS[name].sha256.items():
        _fetch(folder / file, sha256, mirrors, progress)
    return folder


def _fetch(path: Path, sha256: str, mirrors: Sequence[str], progress: Progress) -> None:
    # Slow to import, and no other command needs them.
    import pooch
    from requests import HTTPError, RequestException

    pooch.get_logger().setLevel("WARNING")
    faults = []
    for mirror in mirrors:
        downloader = pooch.HTTPDownloader(
            progressbar=_Bar(path.name, progress), chunk_size=65536, timeout=_TIMEOUT_S
        )
        try:
            # pooch writes to a temporary file, and renames it once the checksum holds.
            pooch.retrieve(
                f"{mirror}/{path.name}", sha256, path.name, path.parent, downloader=downloader
            )
        except HTTPError:
            fault = "refused the request"
        except RequestException:
            fault = "could not be reached, or broke off"
        except ValueError:
            fault = "sent a file with the wrong checksum"
        else:
            return
        faults.append(f"{mirror} {fault}")
    raise TuiconsoleError(
        f"{path.name} was not downloaded, as {' and '.join(faults)}; "
        "check the connection, or pass another --mirror."
    )


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls."""

    name: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        # pooch counts whole chunks, so the last one overshoots.
        self.done = min(self.done + size, self.total) if self.total else self.done + size
        self.progress(self.name, self.done, self.total)

    def reset(self) -> None:
        """pooch resets the bar only to fill it again."""

    def close(self) -> None:
        pass
