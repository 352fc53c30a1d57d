"""Which ports to flash, and with which profile."""

from contextlib import suppress
from dataclasses import dataclass, replace

from tuiconsole.boards.board import Board
from tuiconsole.boards.connection import SilentError
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.port_search import port_of
from tuiconsole.errors import InputError, LinkError
from tuiconsole.links.serial_link import SerialLink, find_ports
from tuiconsole.profiles.boards import Profile, load_profile, profile_names
from tuiconsole.wire.faults import Fault

# Silicon Labs, WCH, FTDI and Prolific: their chips say nothing of what is behind them.
_BRIDGE_MAKERS = ("10c4:", "1a86:", "0403:", "067b:")


@dataclass(frozen=True)
class Target:
    port: str
    profile: Profile
    board: Board | None  # None in a bootloader, or with firmware of another protocol version
    usb: tuple[str, str | None]  # what `_usb_at` said when it was chosen

    def as_it_is_now(self) -> "Target":
        """A build takes minutes, in which another device may have taken the port."""
        if (board := self.board) and board.speaks_frames and board.connected:
            link = board.connection.link
            if isinstance(link, SerialLink):
                return replace(self, port=link.address)
        if _usb_at(self.port) != self.usb:
            raise LinkError(
                f"{self.port} is no longer the device that was chosen, so nothing was uploaded; "
                "flash again."
            )
        return self


def buildable() -> dict[str, Profile]:
    """Unreadable files are left out; `tuiconsole profiles` names their mistakes."""
    found = {}
    for name in profile_names():
        with suppress(InputError):
            if (profile := load_profile(name)).environment:
                found[name] = profile
    return found


def recognised(fleet: Fleet, profile: Profile | None = None) -> tuple[list[str], list[str]]:
    """The ports that are surely boards, and the bridges that might be. None is opened."""
    profiles = [profile] if profile else list(buildable().values())
    ours = set(map(port_of, fleet.connected))
    ports = [port for port in find_ports() if any(_fits(p, port.usb_id) for p in profiles)]
    bridges = [p.device for p in ports if _is_bridge(p.usb_id) and p.device not in ours]
    return [port.device for port in ports if port.device not in bridges], bridges


def board_at(fleet: Fleet, port: str) -> Board | None:
    device = SerialLink(port).device
    there = (board for board in fleet if port_of(board) == device)
    return max(there, key=lambda board: board.connected, default=None)


async def identify(fleet: Fleet, port: str, profile: Profile | None) -> Target:
    """Connects to whatever runs there, which also shows that the port can be opened."""
    if any(port == process.port for process in fleet.simulated):
        raise InputError("A simulated or emulated board needs no flashing.")
    usb_id, serial_number = _usb_at(port)
    profiles = buildable()
    fitting = [p for p in profiles.values() if _fits(p, usb_id)]
    in_bootloader = any(usb_id in p.bootloader_ids and usb_id not in p.usb_ids for p in fitting)
    board = None if in_bootloader else await _connect(fleet, port, profile)
    if profile is None and board:
        profile = next((p for p in profiles.values() if p.name == board.profile), None)
    if profile is None and len(fitting) == 1 and not _is_bridge(usb_id):
        (profile,) = fitting
    if profile is None:
        names = ", ".join(p.name for p in fitting or profiles.values() if not p.emulator)
        raise InputError(
            f"{port} does not say which board it is; name one with --profile: {names}."
        )
    if profile.emulator:
        raise InputError(f"Profile {profile.name} is emulated; run it with --emulated.")
    return Target(port, profile, board, (usb_id, serial_number))


async def _connect(fleet: Fleet, port: str, profile: Profile | None) -> Board | None:
    try:
        if known := board_at(fleet, port):
            return await fleet.reconnect(known)
        return await fleet.add_port(port, profile)
    except SilentError:
        return None
    except RefusedError as error:
        if error.fault is not Fault.VERSION:
            raise
        fleet.log.add(port, "note", "speaks another protocol version, so no backup can be kept")
        return None


def _usb_at(port: str) -> tuple[str, str | None]:
    """The USB id and serial number."""
    device = SerialLink(port).device
    there = (found for found in find_ports() if found.device == device)
    return next(((found.usb_id, found.serial_number) for found in there), ("", None))


def _fits(profile: Profile, usb_id: str) -> bool:
    return usb_id in (*profile.usb_ids, *profile.bootloader_ids)


def _is_bridge(usb_id: str) -> bool:
    return usb_id.startswith(_BRIDGE_MAKERS)
