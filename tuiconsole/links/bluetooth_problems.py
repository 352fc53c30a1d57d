"""Puts the failures of bleak and D-Bus into words that say what to do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tuiconsole.errors import LinkError

CALL_SECONDS = 5.0

NO_DBUS = (
    "Bluetooth needs the system D-Bus, which is not running; start it "
    "(sudo systemctl start dbus), or in a container mount /run/dbus"
)
NO_BLUETOOTHD = "bluetoothd is not running; install BlueZ, then: sudo systemctl start bluetooth"
NO_ADAPTER = "There is no Bluetooth LE adapter; plug one in"
ADAPTER_OFF = "The Bluetooth adapter is off; switch it on (on Linux: bluetoothctl power on)"
NO_PERMISSION = (
    "No permission to use Bluetooth; join the bluetooth group and log in again "
    "(on macOS, allow this terminal under Privacy & Security)"
)

_BY_REASON = {
    "NO_BLUETOOTH": NO_ADAPTER,
    "NO_BLE_CENTRAL_ROLE": NO_ADAPTER,
    "POWERED_OFF": ADAPTER_OFF,
    "DENIED_BY_USER": NO_PERMISSION,
    "DENIED_BY_SYSTEM": NO_PERMISSION,
    "DENIED_BY_UNKNOWN": NO_PERMISSION,
}
_BY_DBUS_ERROR = {
    "org.freedesktop.DBus.Error.ServiceUnknown": NO_BLUETOOTHD,
    "org.freedesktop.DBus.Error.NameHasNoOwner": NO_BLUETOOTHD,
    "org.freedesktop.systemd1.NoSuchUnit": NO_BLUETOOTHD,
    "org.freedesktop.systemd1.UnitMasked": NO_BLUETOOTHD,
    "org.freedesktop.DBus.Error.AccessDenied": NO_PERMISSION,
    "org.bluez.Error.NotAuthorized": NO_PERMISSION,
    "org.bluez.Error.NotReady": ADAPTER_OFF,
}


@asynccontextmanager
async def attempt(action: str, seconds: float = CALL_SECONDS) -> AsyncIterator[None]:
    """Bounds calls to bleak in time, and turns whatever they raise into a LinkError."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except LinkError:
        raise
    except TimeoutError as error:
        raise LinkError(f"Cannot {action}: no answer in {seconds:g} s") from error
    except Exception as error:  # each of bleak's backends lets its own kinds through
        other = f"Cannot {action}: {str(error) or type(error).__name__}"
        raise LinkError(_known_problem(error) or other) from error


def _known_problem(error: Exception) -> str | None:
    from bleak.exc import BleakBluetoothNotAvailableError, BleakDBusError

    if isinstance(error, BleakBluetoothNotAvailableError):
        return _BY_REASON.get(error.reason.name)
    if isinstance(error, BleakDBusError):
        return _BY_DBUS_ERROR.get(error.dbus_error)
    return NO_PERMISSION if isinstance(error, PermissionError) else None
