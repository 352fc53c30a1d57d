"""The simulated radio as a backend of bleak, so that the console makes its real calls."""

import asyncio
import random
import zlib
from collections.abc import Callable
from typing import Any, NoReturn

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient, NotifyCallback
from bleak.backends.scanner import AdvertisementData, AdvertisementDataCallback, BaseBleakScanner
from bleak.backends.service import BleakGATTService, BleakGATTServiceCollection
from bleak.exc import BleakDBusError, BleakDeviceNotFoundError, BleakError

from tuiconsole.sim.medium import ATT_HEADER_BYTES, Medium, Station
from tuiconsole.wire import gatt

_WRITE_ROOM = 8


def backends(air: Medium) -> tuple[type[BaseBleakScanner], type[BaseBleakClient]]:
    class SimulatedScanner(_Scanner):
        medium = air

    class SimulatedClient(_Client):
        medium = air

    return SimulatedScanner, SimulatedClient


def _name(address: str) -> str:
    return "sim-" + address[-5:].replace(":", "").lower()


def _not_supported() -> BleakError:
    return BleakDBusError("org.bluez.Error.NotSupported", ["Operation is not supported"])


class _Listener(Station):
    is_console = True

    def __init__(self, heard: Callable[[str, bytes], None]) -> None:
        super().__init__()
        self._heard = heard

    def on_advert(self, address: str, advert: bytes) -> None:
        # Through the loop, so that a callback that fails cannot stop the radio.
        asyncio.get_running_loop().call_soon(self._heard, address, advert)


class _Scanner(BaseBleakScanner):
    medium: Medium

    def __init__(
        self,
        detection_callback: AdvertisementDataCallback | None,
        service_uuids: list[str] | None,
        *_: object,
        **__: object,
    ) -> None:
        super().__init__(detection_callback, service_uuids)
        self._listener = _Listener(self._heard)
        self._fading = random.Random(0)

    async def start(self) -> None:
        self.seen_devices = {}
        self.medium.scan(self._listener, True)

    async def stop(self) -> None:
        self.medium.scan(self._listener, False)

    def _heard(self, address: str, advert: bytes) -> None:
        if not self.is_allowed_uuid([gatt.SERVICE]):
            return
        data = AdvertisementData(
            local_name=_name(address),
            manufacturer_data={gatt.COMPANY: gatt.ADVERT_PREFIX + advert},
            service_data={},
            service_uuids=[gatt.SERVICE],
            tx_power=None,
            rssi=-45 - zlib.crc32(address.encode()) % 30 + self._fading.randint(-2, 2),
            platform_data=(),
        )
        device = self.create_or_update_device(address, address, data.local_name, None, data)
        self.call_detection_callbacks(device, data)


class _Central(Station):
    """One attempt to connect, and the link that comes of it."""

    is_console = True

    def __init__(self, disconnected: Callable[[], None]) -> None:
        super().__init__()
        self.subscribed = self.connected = False
        self.notify: NotifyCallback | None = None
        self.changed = asyncio.Event()
        self._disconnected = disconnected

    def on_link(self) -> None:
        self.connected = True
        self.changed.set()

    def on_unlink(self) -> None:
        if self.connected:
            asyncio.get_running_loop().call_soon(self._disconnected)
        self.connected = False
        self.changed.set()

    def on_packet(self, packet: bytes) -> None:
        if self.notify:
            asyncio.get_running_loop().call_soon(self.notify, bytearray(packet))

    def on_event(self) -> None:
        self.changed.set()


class _Client(BaseBleakClient):
    medium: Medium
    _central: _Central | None = None

    @property
    def name(self) -> str:
        return _name(self.address)

    @property
    def mtu_size(self) -> int:
        link = self._central.link if self._central else None
        return link.mtu if link else self.medium.mtu

    @property
    def is_connected(self) -> bool:
        return self._central is not None and self._central.connected

    async def connect(self, pair: bool, **kwargs: Any) -> None:
        if self.is_connected:
            raise BleakError("Client is already connected")
        self._central = central = _Central(self._report_disconnection)
        self.medium.dial(central, self.address.upper())
        try:
            async with asyncio.timeout(kwargs.get("timeout", self._timeout)):
                await central.changed.wait()
        except BaseException:
            self.medium.hang_up(central)
            central.connected = False
            raise
        if not central.connected:
            raise BleakDeviceNotFoundError(
                self.address, f"Device with address {self.address} was not found."
            )
        self.services = self._our_service()

    async def disconnect(self) -> None:
        if self._central:
            self.medium.hang_up(self._central)
            self._central.on_unlink()
            self.services = None
            await asyncio.sleep(0)  # as on BlueZ, the callback comes before this returns

    async def write_gatt_char(
        self, characteristic: BleakGATTCharacteristic, data: Any, response: bool
    ) -> None:
        central = self._connected()
        if response or characteristic.uuid != gatt.TO_BOARD:
            raise _not_supported()
        while central.unsent >= _WRITE_ROOM:
            central.changed.clear()
            await central.changed.wait()
        self._connected().send(bytes(data))

    async def start_notify(
        self, characteristic: BleakGATTCharacteristic, callback: NotifyCallback, **kwargs: Any
    ) -> None:
        central = self._connected()
        if characteristic.uuid != gatt.FROM_BOARD:
            raise _not_supported()
        central.notify, central.subscribed = callback, True

    async def stop_notify(self, characteristic: BleakGATTCharacteristic) -> None:
        self._connected().notify = None

    async def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise _not_supported()

    pair = unpair = read_gatt_char = read_gatt_descriptor = write_gatt_descriptor = _refuse

    def _connected(self) -> _Central:
        if self._central is None or not self._central.connected:
            raise BleakError("Not connected")
        return self._central

    def _report_disconnection(self) -> None:
        if self._disconnected_callback:
            self._disconnected_callback()

    def _our_service(self) -> BleakGATTServiceCollection:
        def write_size() -> int:
            return self.mtu_size - ATT_HEADER_BYTES

        services = BleakGATTServiceCollection()
        service = BleakGATTService(None, 10, gatt.SERVICE)
        services.add_service(service)
        services.add_characteristic(
            BleakGATTCharacteristic(
                None, 11, gatt.TO_BOARD, ["write-without-response"], write_size, service
            )
        )
        services.add_characteristic(
            BleakGATTCharacteristic(None, 13, gatt.FROM_BOARD, ["notify"], write_size, service)
        )
        return services
