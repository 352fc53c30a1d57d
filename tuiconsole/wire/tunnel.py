"""The console's end of a sealed radio link. See docs/security.md. Times are in seconds."""

import struct

from tuiconsole.wire.packets import Packets

KEY_BYTES = 32
NONCE_BYTES = 16
MAX_SEALED = 248

_VERSION = 1
_CONSOLE_ID = 0
_GREETING = struct.Struct(f"<BQ{NONCE_BYTES}s")
_REFUSED_NO_KEY = b"\x01"


class RefusedKeyError(Exception):
    """The board has no key, or a message failed to open at either end."""

    def __init__(self, no_key: bool) -> None:
        super().__init__("the board has no fleet key" if no_key else "the board has another key")
        self.no_key = no_key


class _Direction:
    def __init__(self, key: bytes) -> None:
        # Imported here, as below, because most consoles never seal a link.
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

        self._cipher, self._forged = ChaCha20Poly1305(key), InvalidTag
        self._count = 0

    def seal(self, plain: bytes) -> bytes:
        return self._cipher.encrypt(self._next_nonce(), plain, None)

    def open(self, sealed: bytes) -> bytes:
        try:
            return self._cipher.decrypt(self._next_nonce(), sealed, None)
        except self._forged:
            raise RefusedKeyError(no_key=False) from None

    def _next_nonce(self) -> bytes:
        nonce = struct.pack("<4xQ", self._count)
        self._count += 1
        return nonce


class Tunnel:
    """The initiator of one link. `nonce` must never repeat."""

    def __init__(self, key: bytes, nonce: bytes) -> None:
        if len(key) != KEY_BYTES or len(nonce) != NONCE_BYTES:
            raise ValueError(f"a key has {KEY_BYTES} bytes and a nonce {NONCE_BYTES}")
        # Only a claim until a message has opened.
        self.peer: int | None = None
        self._key = key
        self._greeting = _GREETING.pack(_VERSION, _CONSOLE_ID, nonce)
        self._sending: _Direction | None = None
        self._receiving: _Direction | None = None
        self._refusal: RefusedKeyError | None = None
        self._early: list[bytes] = []
        self._packets = Packets()
        self._packets.send(self._greeting)

    @property
    def is_open(self) -> bool:
        return self._sending is not None and self._refusal is None

    def send(self, message: bytes) -> None:
        """Queues a message, also before the handshake has ended. After a refusal none leaves."""
        if not 0 < len(message) <= MAX_SEALED:
            raise ValueError(f"a message has 1 to {MAX_SEALED} bytes, not {len(message)}")
        if self._refusal:
            return
        if self._sending:
            self._packets.send(self._sending.seal(message))
        else:
            self._early.append(message)

    def receive(self, packet: bytes, now: float) -> list[bytes]:
        """The messages that this packet completes. Once it has raised, it always does."""
        messages = self._packets.receive(packet)
        if self._refusal:
            raise RefusedKeyError(self._refusal.no_key)
        try:
            return [plain for message in messages if (plain := self._interpret(message))]
        except RefusedKeyError as refusal:
            self._refusal = refusal
            raise

    def outgoing(self, now: float) -> list[bytes]:
        """The packets to write now, in this order."""
        return self._packets.outgoing(now)

    def deadline(self) -> float | None:
        """When outgoing() next has something, which may be in the past."""
        return self._packets.deadline()

    def _interpret(self, message: bytes) -> bytes | None:
        if len(message) == 1:
            raise RefusedKeyError(no_key=message == _REFUSED_NO_KEY)
        if self._receiving:
            return self._receiving.open(message)
        self._meet(message)
        return None

    def _meet(self, greeting: bytes) -> None:
        from cryptography.hazmat.primitives.hashes import SHA256
        from cryptography.hazmat.primitives.kdf.hkdf import HKDF

        if len(greeting) != _GREETING.size or greeting[0] != _VERSION:
            raise RefusedKeyError(no_key=False)
        self.peer = _GREETING.unpack(greeting)[1]
        salt = self._greeting + greeting
        keys = HKDF(SHA256(), 2 * KEY_BYTES, salt, b"tuiconsole tunnel").derive(self._key)
        self._sending, self._receiving = _Direction(keys[:KEY_BYTES]), _Direction(keys[KEY_BYTES:])
        for message in self._early:
            self.send(message)
        self._early.clear()
