from fractions import Fraction
from itertools import product
from random import Random

import pytest
from hardcheck.identities import sgd_emulation

from hardcheck import InputError
from hardcheck.bounds import emulate, emulation
from hardcheck.bounds.ramps import RampNetwork


def forward(weights, x):
    """From the definition: the sums at every node."""
    values, sums = [1, *x], []
    for edges in weights[len(values) :]:
        sums.append(sum(weight * values[source] for source, weight in edges.items()))
        values.append(min(max(sums[-1], 0), 1))
    return sums


def step_by_differences(weights, x, y, rate):
    """Near the weights the loss is a parabola in each, so central differences are exact."""
    tiny = Fraction(1, 10**9)

    def loss(node, source, shift):
        changed = [*weights[:node], weights[node] | {source: weights[node][source] + shift}, *weights[node + 1 :]]
        return Fraction(forward(changed, x)[-1] - y) ** 2 / 2

    return [
        {s: w - rate * (loss(node, s, tiny) - loss(node, s, -tiny)) / (2 * tiny) for s, w in edges.items()}
        for node, edges in enumerate(weights)
    ]


def random_network(random):
    hidden = [{s: Fraction(random.randint(-40, 60), 101) for s in range(node)} for node in range(3, 9)]
    return RampNetwork(2, [{}, {}, {}, *hidden], Fraction(1, 7))


@pytest.mark.parametrize(
    "build", [random_network, lambda _: emulate(lambda stored, x: stored[0][1] ^ x[1], bits=2, samples=1)]
)
def test_training_is_plain_sgd_on_every_weight(build):
    random = Random(1)
    network = build(random)
    for _ in range(3):
        x, y = [random.getrandbits(1), random.getrandbits(1)], random.choice((1, -1))
        assert network(x) == forward(network.weights, x)[-1]
        expected = step_by_differences(network.weights, x, y, network.rate)
        network.step([(x, y)])
        assert network.weights == expected


def test_any_circuit_is_computed_on_the_stored_samples_and_no_gate_is_at_a_kink():
    def learner(stored, x):
        ((a, b), first), ((c, d), second) = stored
        return (first & (a ^ x[0])) | (~second & (b | c) & (d ^ 1 ^ x[1]))

    for a, b, c, d, first, second in product((0, 1), repeat=6):
        network, stored = emulate(learner, bits=2, samples=2), [([a, b], first), ([c, d], second)]
        for inputs, label in stored:
            network.step([(inputs, 2 * label - 1)])
        for x in product((0, 1), repeat=2):
            assert network(x) == 2 * learner(stored, x) - 1
            assert not {0, 1} & set(forward(network.weights, x)[:-1])
            assert not network.gradient(x, network(x))


def test_a_wrong_learner_is_caught(monkeypatch):
    elimination = emulation.elimination
    monkeypatch.setattr(emulation, "elimination", lambda stored, x: elimination(stored[:2], x))
    assert sgd_emulation.parity_unlearned() is not None


def test_the_population_gradient_moves_no_weight():
    found = sgd_emulation.unlearned(4, [0b1101], coarse=True)
    assert (found["parity"], found["weights"]) == ([1, 3, 4], "as at the start")


@pytest.mark.parametrize("learner", [lambda s, x: x[0] and x[1], lambda s, x: x[0] != x[1], lambda s, x: x[0] & 2])
def test_what_is_no_gate_is_refused(learner):
    with pytest.raises(InputError):
        emulate(learner, bits=2, samples=1)
