"""Behaves as the plain-text posture firmware does, on a pty or as Bluetooth messages."""

import asyncio
import os
import tty


class Firmware:
    def __init__(self, uuid, air):
        self.uuid, self.air = uuid, air
        self.received, self.trained, self.scored = b"", [], []
        self.waits_for_button = self.rejects_labels = self.storage_fails = False
        self.lines = asyncio.Queue()
        self.task = asyncio.create_task(self._run())

    async def _run(self):
        while True:
            line = await self.lines.get()
            if not self.waits_for_button and line.isascii() and line.isupper():
                await getattr(self, f"do_{line.lower()}", lambda: asyncio.sleep(0))()

    async def _label(self, into):
        self.prompt("Label: ")
        answer = await self.lines.get()
        if self.rejects_labels:
            self.say("Bad input")
        else:
            into.append(int(answer))
        return not self.rejects_labels

    async def do_train(self):
        self.say("[CMD=TRAIN]: INIT", "[CMD=TRAIN]: COLLECTED")
        if await self._label(self.trained):
            self.say("[CMD=TRAIN]: PRINTING PREDICTIONS:", "0", "1", "[CMD=TRAIN]: DONE")

    async def do_validate(self):
        self.say("Start collecting now!\n", "Data collected. Waiting for Label input...")
        await self._label(self.scored)

    async def do_validate_done(self):
        accuracy = f"{100 * self.scored.count(0) / len(self.scored):.2f}" if self.scored else "nan"
        self.say("Evaluation Accuracy: ", accuracy, "%", "Macro F1-Score:  ", "16.67", " %\n")
        self.scored.clear()

    async def do_infer(self):
        self.say("[CMD=INFER]: INIT", "0", "2", "[CMD=INFER]: DONE")

    async def do_persist(self):
        verdict = "FAILED TO PERSIST BATCH_NUM" if self.storage_fails else "EMAs PERSISTED"
        self.say(f"[CMD=PERSIST]: {verdict}", "[CMD=PERSIST]: DONE")

    async def do_reset(self):
        self.say("[CMD=RESET]: INIT", "[CMD=RESET]: DONE")

    async def do_share(self):
        self.say(f"My UUID (BLE_SLAVE_UUID): {self.uuid}")
        self.prompt("Counterparty UUID (or Empty for peripheral): ")
        wanted = await self.lines.get()
        self.waits_for_button = True
        if not wanted:
            self.air[self.uuid[:4]] = self
            self.say("Peripheral: initBLE() OK, advertising started")
        elif peer := self.air.get(wanted[:4]):
            self._merge(peer)
            peer._merge(self)
        else:
            self.say("Failed on Coms.sendModel()")

    def _merge(self, peer):
        self.say(f"n_a: {len(self.trained)}, n_b: {len(peer.trained)}")
        if self.trained or peer.trained:
            self.say("i: 0 j: 0 | W_a.weight:0.10, W_b.weight:0.30, new_weight:0.20")


class OnPty(Firmware):
    def __init__(self, uuid, air):
        super().__init__(uuid, air)
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        self.port, self._line = os.ttyname(self._far), b""
        asyncio.get_running_loop().add_reader(self._near, self._read)

    def _read(self):
        data = os.read(self._near, 4096)
        self.received += data
        *lines, self._line = (self._line + data).split(b"\n")
        for line in lines:
            self.lines.put_nowait(line.decode("latin-1"))

    def prompt(self, text):
        os.write(self._near, text.encode())

    def say(self, *messages):
        self.prompt("".join(f"{message}\r\n" for message in messages))

    def unplug(self):
        self.task.cancel()
        asyncio.get_running_loop().remove_reader(self._near)
        os.close(self._near)
        os.close(self._far)


class OverBluetooth(Firmware):
    """A link too, which ends messages as GattLink does."""

    kind, reliable, address = "ble", False, "AA:BB:CC:DD:EE:FF"

    async def open(self, on_data, on_lost):
        self._on_data, self.lose = on_data, on_lost

    async def close(self):
        pass

    def write(self, data):
        self.lines.put_nowait(data.decode().removesuffix("\n"))

    def say(self, *messages):
        for message in messages:
            self._on_data((message + "\n" * (not message.endswith(("\n", ": ")))).encode())

    prompt = say

    def unplug(self):
        self.task.cancel()
