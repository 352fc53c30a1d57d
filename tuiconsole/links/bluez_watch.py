"""Notices what bleak does not: bluetoothd vanishing, and an adapter going away under a scan."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from bleak.backends.bluezdbus.utils import assert_reply, get_dbus_authenticator
from dbus_fast import AuthError, BusType, InvalidAddressError, Message, MessageType
from dbus_fast.aio import MessageBus

from tuiconsole.errors import LinkError
from tuiconsole.links.bluetooth_problems import NO_DBUS, NO_PERMISSION, attempt

_BLUEZ = "org.bluez"
_ADAPTER = "org.bluez.Adapter1"
_DBUS = "org.freedesktop.DBus"
_DAEMON_RULES = [f"sender='{_DBUS}',member='NameOwnerChanged',arg0='{_BLUEZ}'"]
_ADAPTER_RULES = [
    f"sender='{_BLUEZ}',member='PropertiesChanged',arg0='{_ADAPTER}'",
    f"sender='{_BLUEZ}',member='InterfacesRemoved'",
]


@asynccontextmanager
async def watch_bluez(on_trouble: Callable[[str], None], adapters: bool) -> AsyncIterator[None]:
    """Raises LinkError unless bluetoothd answers now."""

    def on_message(message: Message) -> None:
        if trouble := _trouble_in(message):
            on_trouble(trouble)

    async def report_closing(bus: MessageBus) -> None:
        with suppress(Exception):
            await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
        on_trouble("D-Bus has stopped")

    bus = await _system_bus()
    closing = asyncio.create_task(report_closing(bus))
    try:
        bus.add_message_handler(on_message)
        async with attempt("reach bluetoothd"):
            for rule in _DAEMON_RULES + (_ADAPTER_RULES if adapters else []):
                match = Message(
                    _DBUS, "/org/freedesktop/DBus", _DBUS, "AddMatch", signature="s", body=[rule]
                )
                assert_reply(await bus.call(match))
            # bleak would answer from its cache, which outlives bluetoothd.
            assert_reply(await bus.call(Message(_BLUEZ, "/", f"{_DBUS}.Peer", "Ping")))
        yield
    finally:
        closing.cancel()
        bus.remove_message_handler(on_message)
        bus.disconnect()


async def _system_bus() -> MessageBus:
    async with attempt("reach D-Bus"):
        try:
            bus = MessageBus(bus_type=BusType.SYSTEM, auth=get_dbus_authenticator())
            return await bus.connect()
        except (AuthError, PermissionError) as error:
            raise LinkError(NO_PERMISSION) from error
        except (OSError, InvalidAddressError) as error:
            raise LinkError(NO_DBUS) from error


def _trouble_in(message: Message) -> str | None:
    if message.message_type is not MessageType.SIGNAL:
        return None
    match message.member, message.body:
        case "NameOwnerChanged", [_, old_owner, _] if old_owner:
            return "bluetoothd has stopped"
        case "PropertiesChanged", [_, {"Powered": powered}, _] if not powered.value:
            return "the adapter was switched off"
        case "InterfacesRemoved", [_, interfaces] if _ADAPTER in interfaces:
            return "the adapter has gone"
    return None
