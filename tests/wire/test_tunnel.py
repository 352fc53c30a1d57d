"""The firmware's ciphers and tunnel, against the RFCs, `cryptography` and the console's tunnel."""

import hmac
import runpy
import subprocess
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from tuiconsole.wire.packets import MAX_FLYING, Packets
from tuiconsole.wire.tunnel import MAX_SEALED, RefusedKeyError, Tunnel

ROOT = Path(__file__).parents[2]
KEY = bytes(range(32))
GREETING, OPEN, NO_KEY, WRONG_KEY = range(4)
INITIATOR, RESPONDER = 0, 1
IDS = (0x1122334455667788, 0x99AABBCCDDEEFF00)
SANITIZERS = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    build = runpy.run_path(str(ROOT / "tools" / "host_build.py"))
    compiler = build["system_compiler"]()
    if not compiler:
        pytest.skip("there is no C++ compiler")
    program = tmp_path_factory.mktemp("tunnel") / "driver"
    names = ("chacha_poly", "hkdf", "packets", "sha256", "tunnel")
    sources = [ROOT / "firmware/lib/node/src/node" / f"{name}.cpp" for name in names]
    driver = Path(__file__).with_name("tunnel_driver.cpp")
    command = [*compiler, *build["FLAGS"], *sources, driver, "-o", program]
    # Not every compiler comes with the sanitizers' libraries.
    if subprocess.run([*command, *SANITIZERS], capture_output=True).returncode:
        subprocess.run(command, check=True)
    pipe = subprocess.PIPE
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:

        def ask(request, *fields):
            process.stdin.write(" ".join([request, *(field.hex() for field in fields)]) + "\n")
            line = process.stdout.readline()
            assert line, "the driver crashed"
            return [bytes.fromhex(field) for field in line[:-1].split(" ")[1:]]

        yield ask


class Board:
    def __init__(self, ask, role, key=KEY, nonce=b"n" * 16):
        self.ask = lambda request, *fields: ask(request, bytes([role]), *fields)
        self.ask("b", IDS[role].to_bytes(8, "little"), key, nonce)
        self.outbox, self.inbox = [], []
        self.reading = True

    def step(self, packets, ms, room=8):
        clock = ms.to_bytes(4, "little")
        self.ask("p", clock, b"\0", *packets)
        while self.reading and (message := self.ask("r")[0]):
            self.inbox.append(message)
        while self.outbox and self.ask("s", self.outbox[0]) == [b"\1"]:
            del self.outbox[0]
        sent = self.ask("p", clock, bytes([room]))
        state = (int.from_bytes(field, "little") for field in self.ask("?"))
        self.status, self.peer, self.proven, self.flushed = state
        return sent


class Console:
    def __init__(self, key=KEY, nonce=b"c" * 16):
        self.tunnel = Tunnel(key, nonce)
        self.outbox, self.inbox = [], []

    def step(self, packets, ms, room=8):
        now = ms / 1000
        for packet in packets:
            self.inbox += self.tunnel.receive(packet, now)
        while self.outbox:
            self.tunnel.send(self.outbox.pop(0))
        deadline = self.tunnel.deadline()
        sent = self.tunnel.outgoing(now)
        assert bool(sent) == (deadline is not None and deadline <= now)
        return sent


class Link:
    """Four packets each way in each connection event."""

    def __init__(self, *ends, loss=0.0, seed=0):
        self.ends, self.loss, self.random = ends, loss, Random(seed)
        self.queues, self.recorded = ([], []), ([], [])
        self.ms = 0
        self.alter = lambda side, packet: packet

    def event(self, interval=15):
        self.ms += interval
        carried = [[queue.pop(0) for _ in queue[:4]] for queue in self.queues]
        for side, end in enumerate(self.ends):
            kept = [packet for packet in carried[1 - side] if self.random.random() >= self.loss]
            sent = end.step(kept, self.ms, max(0, 8 - len(self.queues[side])))
            self.recorded[side].extend(sent)
            self.queues[side].extend(self.alter(side, packet) for packet in sent)

    def until(self, done):
        for _ in range(5000):
            self.event()
            if done():
                return
        pytest.fail("the link is stuck")


def messages_in(packets):
    listener = Packets()
    return [message for packet in packets for message in listener.receive(packet)]


def play(board, messages):
    """Delivers these very messages, and returns the board's."""
    sender, answers, arrived = Packets(), [], []
    for message in messages:
        sender.send(message)
    for ms in range(0, 300, 15):
        answers += [message for packet in arrived for message in sender.receive(packet)]
        arrived = board.step(sender.outgoing(ms / 1000), ms)
    return answers


def test_rfc_8439_vector(ask):
    plain = (
        b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
        b"future, sunscreen would be it."
    )
    iv, associated = map(bytes.fromhex, ("070000004041424344454647", "50515253c0c1c2c3c4c5c6c7"))
    [sealed] = ask("e", bytes(range(0x80, 0xA0)), iv, associated, plain)
    assert sealed[:16].hex() == "d31a8d34648e60db7b86afbc53ef7ec2"
    assert sealed[-16:].hex() == "1ae10b594f09e26a7e902ecbd0600691"


def test_rfc_5869_vectors(ask):
    secret, size = b"\x0b" * 22, bytes([42])
    assert ask("k", secret, bytes(range(13)), bytes(range(0xF0, 0xFA)), size)[0].hex() == (
        "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865"
    )
    assert ask("k", secret, b"", b"", size)[0].hex() == (
        "8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d9d201395faa4b61a96c8"
    )


def test_ciphers_agree_with_cryptography(ask):
    random = Random(1)
    for size in range(300):
        key, iv, extra, plain = map(random.randbytes, (32, 12, random.randrange(100), size))
        sealed = ChaCha20Poly1305(key).encrypt(iv, plain, extra)
        assert ask("e", key, iv, extra, plain) == [sealed]
        assert ask("d", key, iv, extra, sealed) == [plain]
        damaged = bytearray(sealed)
        damaged[random.randrange(len(sealed))] ^= 1 << random.randrange(8)
        assert ask("d", key, iv, extra, damaged) == []
        assert ask("h", plain, extra) == [hmac.digest(plain, extra, "sha256")]
        length = random.randrange(1, 256)
        derived = HKDF(SHA256(), length, extra, plain).derive(key)
        assert ask("k", key, extra, plain, bytes([length])) == [derived]


@pytest.mark.parametrize("loss", [0, 0.2, 0.5])
@pytest.mark.parametrize("console", [True, False])
def test_messages_arrive_once_and_in_order(ask, console, loss):
    first, second = Console() if console else Board(ask, INITIATOR), Board(ask, RESPONDER)
    random = Random(2)
    sizes = [1, 3, 4, MAX_SEALED, *(random.randint(1, MAX_SEALED) for _ in range(36))]
    there, back = ([random.randbytes(size) for size in sizes] for _ in range(2))
    first.outbox, second.outbox = there[:], back[:]
    link = Link(first, second, loss=loss)
    link.until(lambda: len(first.inbox) == len(second.inbox) == len(sizes) and second.flushed)
    assert (first.inbox, second.inbox) == (back, there)
    assert second.proven
    assert second.peer == (0 if console else IDS[INITIATOR])
    assert (first.tunnel if console else first).peer == IDS[RESPONDER]


def test_an_unread_message_holds_back_the_rest(ask):
    first, second = Board(ask, INITIATOR), Board(ask, RESPONDER)
    messages = [bytes([number]) * MAX_SEALED for number in range(8)]
    first.outbox, second.reading = messages[:], False
    link = Link(first, second, loss=0.2)
    link.until(lambda: link.ms > 2000)
    assert first.outbox
    second.reading = True
    link.until(lambda: second.inbox == messages)


@pytest.mark.parametrize("console", [True, False])
def test_a_silent_peer_is_not_flooded(ask, console):
    first = Console() if console else Board(ask, INITIATOR)
    link = Link(first, Board(ask, RESPONDER))
    link.until(lambda: link.ms > 100)
    first.outbox = [bytes(MAX_SEALED)] * 2
    sent = [packet for ms in range(200, 1200, 15) for packet in first.step([], ms)]
    assert sum(packet[0] < 0x80 for packet in sent) == MAX_FLYING


@pytest.mark.parametrize(("key", "status"), [(b"", NO_KEY), (bytes(32), WRONG_KEY)])
def test_a_stranger_is_told_why(ask, key, status):
    first, second = Board(ask, INITIATOR), Board(ask, RESPONDER, key)
    first.outbox = [b"reset"]
    Link(first, second, loss=0.2).until(lambda: first.status == status and second.flushed)
    assert (second.status, second.proven, second.inbox) == (status, False, [])

    console = Console()
    console.outbox = [b"reset"]
    with pytest.raises(RefusedKeyError) as refusal:
        Link(console, Board(ask, RESPONDER, key), loss=0.2).until(lambda: False)
    assert refusal.value.no_key == (status == NO_KEY)
    assert not console.tunnel.is_open


@pytest.mark.parametrize("number", range(4))  # two packets of greeting, two of message
@pytest.mark.parametrize("forger", [INITIATOR, RESPONDER])
def test_a_flipped_bit_is_refused(ask, forger, number):
    ends = Console(), Board(ask, RESPONDER)
    ends[forger].outbox = [b"ten bytes!"]
    link = Link(*ends)
    link.alter = lambda side, packet: (
        packet[:-1] + bytes([packet[-1] ^ 1])
        if (side, packet[0] & 0xBF) == (forger, number)
        else packet
    )
    with pytest.raises(RefusedKeyError):
        link.until(lambda: False)
    assert ends[1 - forger].inbox == []


def test_replays_are_refused(ask):
    console, board = Console(), Board(ask, RESPONDER)
    console.outbox, board.outbox = [b"one", b"two"], [b"done"]
    link = Link(console, board)
    link.until(lambda: len(board.inbox) == 2 and console.inbox)
    greeting, one, two = messages_in(link.recorded[INITIATOR])

    later = Board(ask, RESPONDER, nonce=b"m" * 16)
    assert play(later, [greeting, one, two])[-1] == b"\2"
    assert (later.status, later.inbox) == (WRONG_KEY, [])

    same = Board(ask, RESPONDER)
    play(same, [greeting, one, one, two])
    assert (same.status, same.inbox) == (WRONG_KEY, [b"one"])

    with pytest.raises(RefusedKeyError):
        Console(nonce=b"d" * 16).step(link.recorded[RESPONDER], 0)


@pytest.mark.parametrize("seed", range(8))
def test_garbage_delivers_nothing(ask, seed):
    random = Random(seed)
    console, board = Console(), Board(ask, RESPONDER)
    if seed % 2:
        Link(console, board).until(lambda: console.tunnel.is_open)
    board.outbox = [bytes(MAX_SEALED)] * 20
    # Half the runs never end a message, so that it outgrows its buffer.
    mask = 0xFF if seed < 4 else 0xBF
    for ms in range(100, 1600, 15):
        noise = [random.randbytes(random.choice([1, 2, 5, 5, 20, 20])) for _ in range(30)]
        noise = [bytes([packet[0] & mask]) + packet[1:] for packet in noise]
        board.step(noise, ms)
        with suppress(RefusedKeyError):
            console.step([b"", *noise], ms)
    assert board.inbox == console.inbox == []
