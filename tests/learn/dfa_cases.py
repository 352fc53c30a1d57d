"""Cases for dfa_driver.cpp, each with the bytes that the oracle expects from it."""

import numpy as np
from drivers import words
from oracles.dfa import Dfa


class Case:
    def __init__(self, inputs, layers, batch, seed=1, input_zero=128, target=16, nearest=False):
        self.settings = (seed, inputs, layers, input_zero, target, nearest)
        self.config = words(seed, inputs, len(layers), batch, input_zero, target, nearest)
        self.config += words(*np.ravel(layers))
        self.start, self.batches, self.expected = b"", [], b""

    def begin(self, draw_parameters=None):
        self.oracle = Dfa(*self.settings)
        self.start = words(0)
        if draw_parameters:
            count = len(self.oracle.parameters)
            self.oracle.parameters = draw_parameters(count).astype("<i2")
            self.start = words(count) + self.oracle.parameters.tobytes()
        return self

    def train(self, x, y, rates):
        x, y = np.asarray(x, np.uint8), np.asarray(y, np.uint8)
        self.batches.append(words(len(x), *rates) + y.tobytes() + x.tobytes())
        answers = np.column_stack([self.oracle.predict(x), self.oracle.squared_errors(x, y)])
        score = self.oracle.train(x, y, rates)
        self.expected += np.append(answers, score).astype("<u8").tobytes()
        self.expected += self.oracle.parameters.tobytes()
        return self

    def request(self):
        return self.config + words(len(self.batches)) + self.start + b"".join(self.batches)


def random_case(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return int(rng.choice(choices))

    def up_to(limit):
        """Small numbers are as likely as large ones."""
        return int(np.exp(rng.uniform(0, np.log(limit + 1))))

    inputs, batch = up_to(900), up_to(pick(30, 30, 200))
    layers = [
        (up_to(70), pick(256, up_to(300), up_to(65535)), pick(0, 0, up_to(32767), 32767))
        for _ in range(pick(1, 2, 2, 3, 3, 4, 8))
    ]
    zero, target = pick(0, 128, 255, up_to(255)), pick(16, 127, up_to(127))
    case = Case(inputs, layers, batch, int(rng.integers(2**32)), zero, target, pick(0, 1))
    scale = up_to(32767)
    starts = [
        None,
        lambda count: rng.integers(-scale, scale + 1, count),
        lambda count: rng.integers(-scale, scale + 1, count),
        lambda count: rng.choice([-32768, 32767], count),
    ]
    case.begin(starts[pick(0, 1, 2, 3)])
    for count in (batch, int(rng.integers(batch + 1)), batch):
        x = rng.choice([np.arange(256), np.array([0, 255])][pick(0, 0, 1)], (count, inputs))
        rates = [pick(0, 1, 2048, up_to(9999), up_to(9999), up_to(2**32 - 1)) for _ in layers]
        case.train(x, rng.integers(layers[-1][0], size=count), rates)
    return case


def extreme_cases():
    """Equal inputs and weights, so that sums are as large as they can be."""
    for weight in (-32768, 32767):
        for zero in (0, 255):
            case = Case(65535, [(5, 65535, 32767), (2, 1, 0)], 2, input_zero=zero, nearest=True)
            case.begin(lambda count, weight=weight: np.full(count, weight))
            yield case.train(np.full((2, 65535), 255 - zero), [0, 1], [2**32 - 1, 1])
    for rate in (1, 2**29 - 1, 2**29 + 1, 2**30 - 1, 2**30, 2**30 + 1, 2**31, 2**32 - 1):
        for nearest in (False, True):
            # The feedback ranges put gradients on both sides of the divider's limit.
            for feedback in (250, 32767):
                case = Case(3, [(40, 9, feedback), (2, 9, 0)], 100, 1, 0, 127, nearest).begin()
                yield case.train(np.full((100, 3), 255), np.zeros(100), [rate, rate])
    case = Case(2, [(3, 65535, 32767), (256, 1, 0)], 4096, input_zero=255, target=127)
    case.begin(lambda count: np.full(count, -32768))
    yield case.train(np.zeros((4096, 2)), np.full(4096, 255), [2**32 - 1, 70000])


def activation_case():
    """Passes through every v of the activation table, and beyond both ends."""
    case = Case(1, [(256, 1, 0)], 3)
    case.begin(lambda _: np.append(np.ones(256), np.arange(-128, 128)))
    return case.train([[125], [128], [131]], [0, 100, 255], [1])


def published_case():
    rng = np.random.default_rng(1)
    case = Case(784, [(200, 256, 0), (10, 256, 0)], 25).begin()
    x, y = rng.integers(256, size=(25, 784)), rng.integers(10, size=25)
    for _ in range(6):
        case.train(x, y, [2048, 2048])
    return case
