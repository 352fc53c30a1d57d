"""The integer learner equals its oracle bit for bit."""

import pytest
from dfa_cases import Case, activation_case, extreme_cases, published_case, random_case
from drivers import PROCESSORS, driver


@pytest.fixture(scope="module", params=PROCESSORS)
def run(request, tmp_path_factory):
    return driver("dfa", request.param, tmp_path_factory.mktemp("dfa"))


@pytest.fixture(scope="module")
def cases():
    return [activation_case(), *map(random_case, range(120)), *extreme_cases()]


def test_any_shape_and_setting_equals_the_oracle(run, cases):
    assert all(run(cases))


def test_the_published_network_equals_the_oracle_in_little_memory(run):
    assert 0 < run([published_case()])[0] < 355_000


def test_only_configs_within_the_limits_are_laid_out(run):
    def case(inputs=4, hidden=(3, 1, 0), last=(2, 1, 0), depth=2, batch=1, target=1):
        return Case(inputs, [*[hidden] * (depth - 1), last], batch, target=target)

    refused = [
        *[case(inputs=0), case(batch=0), case(batch=4097), case(target=0), case(target=128)],
        *[case(hidden=(0, 1, 0)), case(hidden=(3, 0, 0)), case(hidden=(3, 1, 32768))],
        *[case(last=(257, 1, 0)), case(depth=9), Case(4, [], 1)],
        case(inputs=65535, hidden=(65535, 1, 0)),
    ]
    assert not any(run(refused))
    assert all(run([case(depth=8, batch=4096, target=127), case(last=(256, 65535, 65535))]))
