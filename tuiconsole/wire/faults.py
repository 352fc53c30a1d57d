"""Every reason for which a board refuses. `{a}` and `{b}` stand for the failure's two numbers."""

from enum import IntEnum


class Fault(IntEnum):
    text: str

    def __new__(cls, code: int, text: str = "") -> "Fault":
        member = int.__new__(cls, code)
        member._value_ = code
        member.text = text
        return member

    NONE = 0, "no fault"
    VERSION = 1, "the board speaks protocol version {a}, not {b}; `tuiconsole flash` updates it"
    NO_SESSION = 2, "the board has restarted"
    OUT_OF_ORDER = 3, "request {a} is missing"
    UNKNOWN_REQUEST = 4, "the firmware does not know request {a}"
    MALFORMED = 5, "the request is malformed"
    BUSY = 6, "the board is busy with other work"
    LINK_OFF = 7, "this link is switched off; select another mode"
    NO_MODEL = 8, "the board has no model"
    BAD_MODEL = 9, "the model description is not valid"
    MODEL_TOO_LARGE = 10, "the model needs {a} bytes and {b} are free"
    UNKNOWN_LABEL = 11, "label {a} is unknown: the model has {b} classes"
    BAD_SAMPLE = 12, "a sample is NaN, infinite or past 1000000"
    NO_SENSOR = 13, "the board has no sensor for the model's channels"
    UNTRAINED = 14, "the model has not been trained yet"
    BAD_TRANSFER = 15, "the transfer arrived incomplete or damaged"
    STORAGE_TOO_SMALL = 16, "saving needs {a} bytes and the storage has {b}"
    STORAGE_FAILED = 17, "writing to the storage failed"
    DIFFERENT_MODELS = 18, "the boards have different models"
    BOTH_UNTRAINED = 19, "neither board has been trained, so there is nothing to share"
    TOO_MANY_ORIGINS = 20, "data from {a} boards would not fit: the model's origins setting is {b}"
    WRONG_PEER = 21, "the peer is not the board that was named"
    PEER_SILENT = 22, "the peer stopped answering"
    DISAGREED = 23, "the boards ended with different weights"
    CANCELLED = 24, "cancelled"
    UNKNOWN_ORIGIN = 25, "the model holds no data from that board"
    CANNOT_FORGET = 26, "an averaged model cannot give back one board's data"
    NO_RADIO = 27, "the board has no radio, or its mode is usb"
    NO_KEY = 28, "a board has no fleet key; connect it to the console by USB once"
    WRONG_KEY = 29, "the fleet keys differ"
    PEER_NOT_FOUND = 30, "the peer is not in range, or its radio is off or in use"
    LINK_DROPPED = 31, "the radio link dropped"
    DIVERGED = 32, "training diverged (NaN or infinity) and was stopped"
    WRONG_INPUT = 33, "the model takes the other kind of input: examples, or sensor windows"
    INCOMPLETE = 34, "the model is incomplete, because a transfer was cut short"

    def explain(self, a: int = 0, b: int = 0) -> str:
        return self.text.format(a=a, b=b)
