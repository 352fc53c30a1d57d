"""Every message, defined once. `tools/generate.py` writes the C++ and the protocol page from it."""

from enum import IntEnum
from typing import Any, ClassVar, Generic, TypeVar

from tuiconsole.wire.codec import F32, U8, U16, U32, U64, Record
from tuiconsole.wire.faults import Fault

VERSION = 2
REPLY_FLAG = 0x80
FAILURE_CODE = 0xFF
MAX_IN_FLIGHT = 16
MAX_CLASSES = 64
MAX_DESCRIPTION = 1024


class Home(IntEnum):
    PHYSICAL = 0
    SIMULATED = 1
    EMULATED = 2


class Job(IntEnum):
    NONE = 0
    TRAIN = 1
    VALIDATE = 2
    INFER = 3
    KEEP = 4


class Mode(IntEnum):
    BOTH = 0
    USB = 1
    BLE = 2


class Led(IntEnum):
    OFF = 0
    USB = 1
    BLE = 2
    BOTH = 3
    SUCCESS = 4
    FAILURE = 5


class Part(IntEnum):
    DESCRIPTION = 0
    STATE = 1
    WEIGHTS = 2
    CONFUSION = 3
    HOLDINGS = 4
    OUTLINE = 5
    MOMENTUM = 6


class Family(IntEnum):
    ECHO_STATE = 0
    NETWORK = 1
    DFA = 2


class ShareStep(IntEnum):
    NONE = 0
    CONNECTING = 1
    COMPARING = 2
    EXCHANGING = 3
    CONFIRMING = 4
    CONFIRMED = 5
    FAILED = 6
    UNCONFIRMED = 7


class Description(Record, frozen=True):
    """A model. Names in `labels` and `channels` end in a newline; `kinds` has a byte a channel.

    A `window` of 0 marks a model that learns from examples, and has no channels.
    """

    family: Family
    seed: U32
    rate_hz: F32
    window: U16
    hop: U16
    batch: U16
    origins: U16
    name: str
    labels: str
    channels: str
    kinds: bytes
    settings: bytes


class EchoStateSettings(Record, frozen=True):
    """The `settings` of an echo state network."""

    readout: U8
    features: U8
    neurons: U16
    direct: U16
    orthogonal: bool
    discriminant: bool
    leak: F32
    input_gain: F32
    recurrent_gain: F32
    bias: F32
    ema_rate: F32
    ridge: F32
    learning_rate: F32


class NetworkSettings(Record, frozen=True):
    """The `settings` of a network. `layers` holds a LayerSettings for each.

    The offset and the scale are one float each, or one for each channel.
    """

    height: U16
    width: U16
    channels: U16
    loss: U8
    reconstructs: bool
    standardise: bool
    learning_rate: F32
    momentum: F32
    input_offset: bytes
    input_scale: bytes
    layers: bytes


class LayerSettings(Record, frozen=True):
    """One layer of a network."""

    kind: U8
    activation: U8
    units: U16
    rows: U8
    columns: U8
    stride: U8


class DfaSettings(Record, frozen=True):
    """The `settings` of TIFeD. `layers` holds a DfaLayerSettings for each.

    `extractor` holds a LayerSettings for each frozen layer, whose weights have `extractor_crc`.
    `schedule` and the input's offset and scale are for the console: a board only keeps them.
    """

    height: U16
    width: U16
    channels: U16
    buffer: U16
    input_zero: U8
    target: U8
    nearest: bool
    extractor_crc: U32
    extractor: bytes
    layers: bytes
    input_offset: bytes
    input_scale: bytes
    schedule: bytes


class DfaLayerSettings(Record, frozen=True):
    """One layer of TIFeD."""

    units: U16
    divisor: U16
    feedback: U16


class DfaSchedule(Record, frozen=True):
    """How a console trains TIFeD. `rate_divisors` has four bytes a layer."""

    buffer_epochs: U16
    average: U8
    average_every: U16
    merge: U8
    look_ahead: U8
    roll_back: bool
    standardise: bool
    slowdown: U16
    rate_divisors: bytes


class Holding(Record, frozen=True):
    """How much of one origin board's data a model holds."""

    origin: U64
    samples: U32
    batches: U32


class Failure(Record, frozen=True):
    """The reply to a request that was refused and changed nothing."""

    fault: Fault
    a: U32 = 0
    b: U32 = 0


class Done(Record, frozen=True):
    """The request has been carried out."""


class Welcome(Record, frozen=True):
    """`window` is the bytes that may be in flight, and `payload` the most in one frame.

    `boot` is random, and new after every restart.
    """

    board: U64
    boot: U32
    home: Home
    arena: U32
    window: U32
    payload: U16
    has_radio: bool
    key_tag: U32
    firmware: str
    profile: str


class Status(Record, frozen=True):
    """`revision` moves with the weights. `right` of `tried` were predicted before being learned.

    `loss` and `sample_ns` are means over the newest take. `round` is that of the last `Adopt`.
    """

    model: U32
    revision: U32
    saved: bool
    incomplete: bool
    round: U32
    samples: U32
    pooled: U32
    job: Job
    job_windows: U32
    job_fault: Fault
    loss: F32
    sample_ns: F32
    arena_used: U32
    tried: U32
    right: U32
    scored: U32
    predictions: U32
    prediction: U8
    mode: Mode
    led: Led
    auto_batches: U16
    auto_seconds: U16
    bad_frames: U16
    shares: U16
    share_step: ShareStep
    share_peer: U64
    share_percent: U8
    share_fault: Fault
    share_a: U32
    share_b: U32
    order: U32
    order_step: ShareStep
    order_fault: Fault
    order_a: U32
    order_b: U32

    @property
    def sharing(self) -> bool:
        return ShareStep.NONE < self.share_step < ShareStep.CONFIRMED


class Layout(Record, frozen=True):
    """The arena bytes that a model needs, and those that the board has."""

    needed: U32
    free: U32
    fingerprint: U64


class Chunk(Record, frozen=True):
    """Chunks with the same `stamp` come from the same content."""

    total: U32
    stamp: U32
    data: bytes


class Score(Record, frozen=True):
    """Precision, recall and F1 are means over the classes that occurred."""

    windows: U32
    accuracy: F32
    precision: F32
    recall: F32
    f1: F32
    loss: F32


class Digest(Record, frozen=True):
    """The SHA-256 of the weights."""

    sha256: bytes


class Heat(Record, frozen=True):
    """Signed bytes, row by row; 127 stands for `scale`. Each is its block's largest weight."""

    full_rows: U16
    full_columns: U16
    rows: U16
    columns: U16
    scale: F32
    cells: bytes


class Timing(Record, frozen=True):
    """Nanoseconds a sample (instructions on an emulated board), and the stack's peak in bytes."""

    features: F32
    train: F32
    infer: F32
    stack: U32


class Shown(Record, frozen=True):
    """The loss of the last example that was complete."""

    loss: F32


class Samples(Record, frozen=True):
    """Interleaved floats, from sample number `first` on. `prediction` is of the newest window."""

    first: U32
    predicted: bool
    prediction: U8
    data: bytes


class Carried(Record, frozen=True):
    """The frame to take to the peer; empty when the share is over."""

    frame: bytes


class Opened(Record, frozen=True):
    """The peripheral agrees to share, in chunks of at most `chunk` bytes."""

    chunk: U16
    offer: U32


class Swapped(Record, frozen=True):
    """The peripheral's next bytes."""

    data: bytes


ReplyT = TypeVar("ReplyT", bound=Record)


class Request(Record, Generic[ReplyT], frozen=True):
    code: ClassVar[int]
    # A repeatable request is answered anew when retried; the others, from the board's memory.
    repeatable: ClassVar[bool] = False


class Hello(Request[Welcome], frozen=True):
    """Starts a session: the next request has the next id."""

    code = 1
    repeatable = True


class GetStatus(Request[Status], frozen=True):
    """Asks what the board holds and does."""

    code = 2
    repeatable = True


class Get(Request[Chunk], frozen=True):
    """Reads a piece of a part."""

    code = 3
    repeatable = True
    part: Part
    offset: U32


class Put(Request[Done], frozen=True):
    """Stages the next piece of a description, a state, weights or momentum. Offset 0 starts anew.

    With no room to stage weights, the board overwrites its own and is incomplete until `Adopt`.
    """

    code = 4
    part: Part
    offset: U32
    data: bytes


class Plan(Request[Layout], frozen=True):
    """Measures the staged description, and changes nothing."""

    code = 5


class Commit(Request[Done], frozen=True):
    """Makes what was staged the board's model, if it is whole and fits, and saves it.

    A state with `outranks` wins over what peers hold of the model that it replaces.
    """

    code = 6
    part: Part
    length: U32
    crc: U32
    outranks: bool = False


class Feed(Request[Done], frozen=True):
    """Float samples of one take, interleaved. `first` starts the take."""

    code = 7
    job: Job
    label: U8
    first: bool
    samples: bytes


class Sense(Request[Done], frozen=True):
    """Starts a job on the board's own sensor. With 0 batches it runs until `Stop`."""

    code = 8
    job: Job
    label: U8
    batches: U16


class Stop(Request[Done], frozen=True):
    """Ends the job and the share that are under way. An incomplete model becomes the saved one."""

    code = 9


class ClearScore(Request[Done], frozen=True):
    """Empties the confusion matrix."""

    code = 10


class GetScore(Request[Score], frozen=True):
    """Asks for the figures of the confusion matrix."""

    code = 11
    repeatable = True


class GetDigest(Request[Digest], frozen=True):
    """Asks for the hash by which boards agree."""

    code = 12
    repeatable = True


class GetHeat(Request[Heat], frozen=True):
    """Asks for a layer's weights shrunk to at most this size, from cell `offset` on.

    Only `height` by `width` weights from `top` and `left` on are taken, as far as there are any.
    """

    code = 13
    repeatable = True
    layer: U8
    rows: U16
    columns: U16
    offset: U32
    top: U16 = 0
    left: U16 = 0
    height: U16 = 0xFFFF
    width: U16 = 0xFFFF


class Persist(Request[Done], frozen=True):
    """Saves the model to the board's storage."""

    code = 14


class Reset(Request[Done], frozen=True):
    """Clears what the model has learned, in the storage too."""

    code = 15


class Forget(Request[Done], frozen=True):
    """Removes one origin's data from the ledger. The removal spreads with shares."""

    code = 16
    origin: U64


class SetMode(Request[Done], frozen=True):
    """Tries a link mode, which is undone unless confirmed within `patience_ms`."""

    code = 17
    mode: Mode
    patience_ms: U16


class ConfirmMode(Request[Done], frozen=True):
    """Keeps the mode on trial. Accepted only on a link that the mode allows."""

    code = 18


class StartShare(Request[Done], frozen=True):
    """CMD_SHARE_WEIGHTS: the board becomes the central of a share with `peer`.

    The status keeps this share's outcome under `order`, whatever shares follow by themselves.
    """

    code = 19
    peer: U64
    by_radio: bool
    peer_payload: U16
    order: U32 = 0


class Carry(Request[Carried], frozen=True):
    """Hands over a frame from the peer of a share, or none to fetch the central's first."""

    code = 20
    repeatable = True
    frame: bytes


class SetKey(Request[Done], frozen=True):
    """Gives the board the fleet key. `replaces` must be the tag of the key that it has, or 0."""

    code = 21
    replaces: U32
    key: bytes


class SetAutoShare(Request[Done], frozen=True):
    """Has the board look for peers after this many batches or seconds; 0 is never."""

    code = 22
    batches: U16
    seconds: U16


class Bench(Request[Timing], frozen=True):
    """Times an untrained model on made-up windows, and leaves it untrained."""

    code = 23
    batches: U16


class Show(Request[Shown], frozen=True):
    """The next bytes of a stream of examples: each is a label byte, then its floats or its bytes.

    A `count` starts a stream of that many, whose last batch may be short; 0 continues it.
    The job `KEEP` fills the sample buffer of TIFeD.
    """

    code = 24
    job: Job
    as_bytes: bool
    count: U32
    data: bytes


class Learn(Request[Done], frozen=True):
    """TIFeD learns from `count` examples of its buffer, in batches. `fresh` ones are counted.

    `rate_divisors` has four bytes a layer; 0 leaves that layer as it is.
    """

    code = 25
    first: U16
    count: U16
    fresh: bool
    rate_divisors: bytes


class Adopt(Request[Done], frozen=True):
    """Takes the staged weights, or keeps the present ones, for a round, if they have this CRC."""

    code = 26
    round: U32
    staged: bool
    crc: U32


class Conclude(Request[Status], frozen=True):
    """Applies what is left of a batch, so that the weights hold all that has been learned."""

    code = 27
    repeatable = True


class Listen(Request[Done], frozen=True):
    """Starts the sensor for `GetSamples`, from sample 0. A simulated wearer acts out `label`.

    Any job ends it, as do `Stop` and ten seconds with no reader.
    """

    code = 40
    label: U8


class GetSamples(Request[Samples], frozen=True):
    """Asks for the sensor's samples from number `start` on. A later `first` means a gap."""

    code = 41
    repeatable = True
    start: U32


class ShareOpen(Request[Opened], frozen=True):
    """Board to board: opens a share. `offer` is the size of the central's list of origins."""

    code = 64
    central: U64
    peripheral: U64
    fingerprint: U64
    chunk: U16
    offer: U32


class ShareSwap(Request[Swapped], frozen=True):
    """Board to board: the central's next bytes, first of its offer and then of its parcel."""

    code = 65
    data: bytes


class ShareMerge(Request[Digest], frozen=True):
    """Board to board: the central has staged everything, so the peripheral may merge."""

    code = 66


class ShareClose(Request[Done], frozen=True):
    """Board to board: the central has merged too, and these are its weights."""

    code = 67
    sha256: bytes


class ShareAbort(Request[Done], frozen=True):
    """Board to board: the central gives up."""

    code = 68
    fault: Fault
    a: U32
    b: U32


def reply_type(request: type[Request[Any]]) -> type[Record]:
    reply: type[Record] = request.__orig_bases__[0].__args__[0]  # type: ignore[attr-defined]
    return reply
