"""The asking side of a session: ids, the board's window, and retries."""

from collections import deque
from dataclasses import dataclass
from typing import Generic, TypeVar

from tuiconsole.wire.faults import Fault
from tuiconsole.wire.frames import Frame
from tuiconsole.wire.messages import FAILURE_CODE, MAX_IN_FLIGHT, REPLY_FLAG

TokenT = TypeVar("TokenT")

_IDS = 1 << 16
_FIRST_WAIT = 0.25
_SHORTEST_WAIT = 0.01
_LONGEST_WAIT = 1.0
_SLOWEST = 1.0


def _precedes(a: int, b: int) -> bool:
    return 0 < (b - a) % _IDS < _IDS // 2


@dataclass
class _Pending(Generic[TokenT]):
    id: int
    code: int
    encoded: bytes
    token: TokenT
    first_sent_at: float = 0.0
    sent_at: float = 0.0
    sends: int = 0
    timeouts: int = 0
    took: float = 0.0
    answered: bool = False
    due: bool = False


class Window(Generic[TokenT]):
    """Requests go out in order, within the window, until each has been answered.

    The board carries out only the next id, and answers an earlier one from memory, so sending
    a request again is always safe.
    """

    def __init__(self, first_id: int, resends: bool = True) -> None:
        self._resends = resends
        self.size = 0  # in bytes; a lone frame is always let through
        self._next_id = first_id % _IDS
        self._waiting: deque[_Pending[TokenT]] = deque()
        self._flying: deque[_Pending[TokenT]] = deque()
        # By code: a status takes a millisecond where a full frame or a save takes hundreds.
        self._round_trips: dict[int, float] = {}
        self._resent: dict[int, _Pending[TokenT]] = {}
        # Stalls that a mean forgets, as on a busy machine. Needless resends raise it.
        self._shortest_wait = _SHORTEST_WAIT
        self._timeouts = 0
        self._quiet_since = 0.0
        self._last_gap: tuple[bytes, int] = (b"", 0)

    def submit(self, code: int, payload: bytes, token: TokenT) -> None:
        encoded = Frame(code, self._next_id, payload).encode()
        self._waiting.append(_Pending(self._next_id, code, encoded, token))
        self._next_id = (self._next_id + 1) % _IDS

    def receive(self, frame: Frame, now: float) -> TokenT | None:
        """The token of the request that this frame answers, if it was still unanswered."""
        request = next((p for p in self._flying if p.id == frame.id and not p.answered), None)
        if request is None and frame.id in self._resent:
            self._on_repeated_answer(self._resent[frame.id], now)
        if request is None or frame.code not in (request.code | REPLY_FLAG, FAILURE_CODE):
            return None
        self._quiet_since, self._timeouts = now, 0
        if frame.code == FAILURE_CODE and frame.payload[:1] == bytes([Fault.OUT_OF_ORDER]):
            self._on_gap(request, frame.payload)
            return None
        self._time(request, now - request.first_sent_at)
        request.answered = True
        # Replies keep their order, so those of requests sent earlier have been lost.
        for earlier in self._flying:
            earlier.due |= earlier.sent_at < request.sent_at and _precedes(earlier.id, request.id)
        while self._flying and self._flying[0].answered:
            self._flying.popleft()
        return request.token

    def outgoing(self, now: float) -> list[bytes]:
        """The frames to write now."""
        if self._flying and now >= self._quiet_since + self._wait():
            self._timeouts += 1
            self._quiet_since = now
            # Only the oldest goes again: the board may just be busy, with its buffer full.
            self._flying[0].timeouts += 1
            self._flying[0].due = self._resends
        due = [p for p in self._flying if p.due and not p.answered]
        if not self._flying:
            self._quiet_since = now
        used = sum(len(p.encoded) for p in self._flying if not p.answered)
        while self._waiting and len(self._flying) < MAX_IN_FLIGHT:
            used += len(self._waiting[0].encoded)
            if self._flying and used > self.size:
                break
            self._flying.append(self._waiting.popleft())
            due.append(self._flying[-1])
        for request in due:
            if not request.sends:
                request.first_sent_at = now
            request.sent_at, request.sends, request.due = now, request.sends + 1, False
        return [request.encoded for request in due]

    def deadline(self) -> float | None:
        """When `outgoing` must be called again if nothing arrives."""
        return self._quiet_since + self._wait() if self._flying else None

    def abandon(self) -> list[TokenT]:
        tokens = [p.token for p in (*self._flying, *self._waiting) if not p.answered]
        self._flying.clear()
        self._waiting.clear()
        return tokens

    def _time(self, request: _Pending[TokenT], elapsed: float) -> None:
        if request.sends == 1:
            usual = self._round_trips.get(request.code, elapsed)
            self._round_trips[request.code] = 0.8 * usual + 0.2 * elapsed
        elif request.timeouts:
            self._shortest_wait = max(_SHORTEST_WAIT, 0.7 * self._shortest_wait)
            self._resent[request.id], request.took = request, elapsed
            if len(self._resent) > MAX_IN_FLIGHT:
                del self._resent[next(iter(self._resent))]

    def _on_repeated_answer(self, request: _Pending[TokenT], now: float) -> None:
        self._quiet_since = now
        request.sends -= 1
        # Every copy was answered, so nothing was lost: the link is slower than was thought.
        if request.sends == 1:
            self._round_trips[request.code] = min(request.took, _SLOWEST)
            self._shortest_wait = min(max(self._shortest_wait, 3 * request.took), _LONGEST_WAIT)

    def _on_gap(self, request: _Pending[TokenT], gap: bytes) -> None:
        # Every frame behind a lost one reports the same gap; only the first report counts.
        last_gap, last_id = self._last_gap
        if gap != last_gap or not _precedes(last_id, request.id):
            for flying in self._flying:
                flying.due = self._resends
        self._last_gap = (gap, request.id)

    def _wait(self) -> float:
        slowest = max(self._round_trips.values(), default=None)
        round_trip = self._round_trips.get(self._flying[0].code, slowest)
        base = _FIRST_WAIT if round_trip is None else 3 * round_trip
        backed_off = max(base, self._shortest_wait) * 1.5 ** min(self._timeouts, 12)
        return min(backed_off, max(base, _LONGEST_WAIT))
