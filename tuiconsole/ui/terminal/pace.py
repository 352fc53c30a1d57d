"""How much may be sent to the terminal now. It has no I/O and no clock of its own.

The kernel, sshd and the network hold far more than a slow line carries in a second, and tell
nobody. So every piece of output ends by asking where the cursor is: the answer comes once the
terminal has drawn that piece.
"""

from collections import deque

QUESTION = "\x1b[6n"

_PIECE = 2_000  # of pictures, in characters
_WINDOW = 4_000  # bytes sent and not yet drawn
_FRUGAL_RATE = 24_000
# Bytes a second while the operator waits for what a key has changed: just under 1 Mbit/s.
_KEYED_RATE, _KEYED_SECONDS = 100_000, 0.6
_ASK_AGAIN_SECONDS = 2.0


class Pace:
    def __init__(self, frugal: bool) -> None:
        self.answers = False  # whether the terminal has ever answered
        self._frugal = frugal
        self._unanswered: deque[int] = deque()
        self._asked_at = self._sent_at = self._keyed_at = float("-inf")
        self._last_size = 0

    @property
    def awaited(self) -> bool:
        return self.answers and bool(self._unanswered)

    def room(self, now: float) -> int | None:
        """How much of the pictures may go along with the text; None if nothing may go."""
        keyed = now - self._keyed_at < _KEYED_SECONDS
        under_way = sum(self._unanswered) if self.answers else 0
        rate = _KEYED_RATE if keyed else _FRUGAL_RATE
        early = self._frugal and now < self._sent_at + self._last_size / rate
        if early or under_way > (3 if keyed else 1) * _WINDOW:
            return None
        return _PIECE if under_way <= _WINDOW else 0

    def sending(self, size: int, now: float) -> bool:
        """Returns whether to ask. A terminal that does not answer is asked only once."""
        self._last_size, self._sent_at = size, now
        if asking := self.answers or not self._unanswered:
            self._unanswered.append(size)
            self._asked_at = now
        return asking

    def asks_again(self, now: float) -> bool:
        """An answer that got lost must not freeze the screen for good."""
        if overdue := self.awaited and now - self._asked_at > _ASK_AGAIN_SECONDS:
            self._asked_at = now
        return overdue

    def answered(self) -> None:
        self.answers = True
        if self._unanswered:
            self._unanswered.popleft()

    def keyed(self, now: float) -> None:
        self._keyed_at = now
