"""As much of org.bluez as bleak uses, for a private bus."""

import asyncio
import inspect

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

ADAPTER_PATH = "/org/bluez/hci0"
ADAPTER, DEVICE = "org.bluez.Adapter1", "org.bluez.Device1"
SERVICE, CHARACTERISTIC = "org.bluez.GattService1", "org.bluez.GattCharacteristic1"
OBJECTS = "org.freedesktop.DBus.ObjectManager"
SERVICE_UUID = "0000ffe0-0000-1000-8000-00805f9b34fb"
_SIGNATURES = {
    **dict.fromkeys(["Powered", "Connected", "ServicesResolved", "Paired"], "b"),
    **dict.fromkeys(["Address", "Alias", "Name", "UUID"], "s"),
    **dict.fromkeys(["Adapter", "Device", "Service"], "o"),
    **dict.fromkeys(["Roles", "Flags"], "as"),
    "RSSI": "n",
    "MTU": "q",
    "Value": "ay",
    "ManufacturerData": "a{qv}",
}


def _variants(properties):
    return {name: Variant(_SIGNATURES[name], value) for name, value in properties.items()}


class Refusal(Exception):
    """Becomes the D-Bus error that it names."""


class FakeDevice:
    """`characteristics` maps UUIDs to flags. `on_write(uuid, data)` may be a coroutine."""

    def __init__(self, bluez, address, name, characteristics, on_write, mtu, manufacturer_data):
        self.bluez, self.address, self.name, self.mtu = bluez, address, name, mtu
        self.characteristics, self.on_write = characteristics, on_write
        self.manufacturer_data = manufacturer_data
        self.path = f"{ADAPTER_PATH}/dev_{address.replace(':', '_')}"
        self.service_path = f"{self.path}/service0001"
        self.paths = {
            uuid: f"{self.service_path}/char{handle:04x}"
            for handle, uuid in enumerate(characteristics, 2)
        }
        self.connected, self.connects = False, 0
        self.subscribed, self.writes, self.write_types = set(), [], set()

    def notify(self, uuid, data):
        if uuid in self.subscribed:
            self.bluez.change(self.paths[uuid], Value=bytes(data[: self.mtu - 3]))

    def set_mtu(self, mtu):
        self.mtu = mtu
        for path in self.paths.values():
            self.bluez.change(path, MTU=mtu)

    def drop(self):
        if self.connected:
            self.connected = False
            self.subscribed.clear()
            self.bluez.change(self.path, ServicesResolved=False, Connected=False)
            for path in [*self.paths.values(), self.service_path]:
                self.bluez.remove(path)

    def advertise(self):
        if self.path in self.bluez.objects:
            self.bluez.change(self.path, RSSI=-50)
            return
        self.bluez.add(
            self.path,
            DEVICE,
            Address=self.address,
            Alias=self.name or self.address.replace(":", "-"),
            Adapter=ADAPTER_PATH,
            RSSI=-50,
            Connected=False,
            ServicesResolved=False,
            ManufacturerData={k: Variant("ay", v) for k, v in self.manufacturer_data.items()},
        )

    def connect(self):
        self.connected = True
        self.connects += 1
        self.bluez.change(self.path, Connected=True)
        self.bluez.add(self.service_path, SERVICE, UUID=SERVICE_UUID, Device=self.path)
        for uuid, flags in self.characteristics.items():
            properties = {"UUID": uuid, "Service": self.service_path, "Flags": flags}
            self.bluez.add(self.paths[uuid], CHARACTERISTIC, MTU=self.mtu, **properties)
        self.bluez.change(self.path, ServicesResolved=True)

    def uuid_at(self, path):
        return next(uuid for uuid in self.paths if self.paths[uuid] == path)

    async def write(self, uuid, data, write_type):
        if not self.connected or (write_type == "command" and len(data) > self.mtu - 3):
            raise Refusal("org.bluez.Error.Failed")
        self.writes.append(data)
        self.write_types.add(write_type)
        if self.on_write and inspect.isawaitable(result := self.on_write(uuid, data)):
            await result


class FakeBlueZ:
    def __init__(self, bus_address):
        self.bus_address = bus_address
        self.devices, self.objects = [], {}
        self.refusals = {}  # from a method's name to the error that it answers with
        self.discovering = self.connecting = False
        self.discoveries = self.overlaps = 0
        self._bus, self._tasks = None, set()

    def add_device(
        self, address, name="", characteristics=None, on_write=None, mtu=23, manufacturer_data=None
    ):
        device = FakeDevice(
            self, address, name, characteristics or {}, on_write, mtu, manufacturer_data or {}
        )
        self.devices.append(device)
        return device

    async def start(self):
        self._bus = await MessageBus(self.bus_address).connect()
        self._bus.add_message_handler(self._on_message)
        await self._bus.request_name("org.bluez")
        self.add(ADAPTER_PATH, ADAPTER, Powered=True, Roles=["central"])
        self._spawn(self._advertise())

    async def vanish(self):
        """As a crash does: with no goodbyes."""
        if bus := self._bus:
            self._bus, self.objects, self.discovering = None, {}, False
            for device in self.devices:
                device.connected = False
            for task in self._tasks:
                task.cancel()
            bus.disconnect()
            await asyncio.gather(bus.wait_for_disconnect(), *self._tasks, return_exceptions=True)

    def power(self, on):
        self.discovering = False
        for device in self.devices:
            device.drop()
        self.change(ADAPTER_PATH, Powered=on)

    def unplug(self):
        self.discovering = False
        self.remove(ADAPTER_PATH)

    def add(self, path, interface, **properties):
        self.objects[path] = {interface: _variants(properties)}
        self._signal("/", OBJECTS, "InterfacesAdded", "oa{sa{sv}}", path, self.objects[path])

    def remove(self, path):
        self._signal("/", OBJECTS, "InterfacesRemoved", "oas", path, list(self.objects.pop(path)))

    def change(self, path, **properties):
        [(interface, held)] = self.objects[path].items()
        held.update(changed := _variants(properties))
        source = "org.freedesktop.DBus.Properties"
        self._signal(path, source, "PropertiesChanged", "sa{sv}as", interface, changed, [])

    def _signal(self, path, interface, member, signature, *body):
        self._bus.send(Message.new_signal(path, interface, member, signature, list(body)))

    def _spawn(self, coroutine):
        self._tasks.add(task := asyncio.create_task(coroutine))
        task.add_done_callback(self._tasks.discard)

    async def _advertise(self):
        while True:
            for device in self.devices:
                if self.discovering and not device.connected:
                    device.advertise()
            await asyncio.sleep(0.02)

    def _on_message(self, message):
        if message.message_type is not MessageType.METHOD_CALL or message.member == "Ping":
            return None
        self._spawn(self._answer(message))
        return True

    async def _answer(self, message):
        try:
            reply = Message.new_method_return(message, *await self._perform(message) or ())
        except Refusal as refusal:
            reply = Message.new_error(message, str(refusal), "refused")
        self._bus.send(reply)

    async def _perform(self, message):
        if message.member in self.refusals:
            raise Refusal(self.refusals[message.member])
        if message.member == "GetManagedObjects":
            return "a{oa{sa{sv}}}", [self.objects]
        if message.path not in self.objects:
            raise Refusal("org.freedesktop.DBus.Error.UnknownObject")
        device = next((d for d in self.devices if message.path.startswith(d.path)), None)
        match message.member:
            case "StartDiscovery":
                self._claim_radio()
                self.discovering = True
                self.discoveries += 1
            case "StopDiscovery":
                self.discovering = False
            case "Connect":
                self._claim_radio()
                self.connecting = True
                await asyncio.sleep(0.02)  # long enough for an overlap to show
                self.connecting = False
                device.connect()
            case "Disconnect":
                device.drop()
            case "StartNotify":
                device.subscribed.add(device.uuid_at(message.path))
            case "WriteValue":
                data, options = message.body
                await device.write(device.uuid_at(message.path), bytes(data), options["type"].value)
        return None

    def _claim_radio(self):
        if not self.objects[ADAPTER_PATH][ADAPTER]["Powered"].value:
            raise Refusal("org.bluez.Error.NotReady")
        if self.discovering or self.connecting:
            self.overlaps += 1
            raise Refusal("org.bluez.Error.InProgress")
