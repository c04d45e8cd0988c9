"""The planted truth in the manifest must explain the data in the files."""

import io
from fractions import Fraction

import numpy as np
import pytest

from hardcheck.families.catalogue import make_plan
from hardcheck.families.generation import build
from hardcheck.families.regimes import clique_size, parity_columns, spike_size
from hardcheck.runtime.errors import InputError


def sample(family, size, **parameters):
    entry, files = build(make_plan(family, size, formats="csv,npz,libsvm", parameters=parameters).items()[0])
    assert (entry["model"], entry["answer"], entry["certificate"]) == (None, None, None)
    table = np.loadtxt(io.BytesIO(files[entry["files"]["csv"]]), delimiter=",", skiprows=1)
    assert table.shape == (entry["rows"], entry["dimension"] + 1)
    assert np.load(io.BytesIO(files[entry["files"]["npz"]]))["y"].tolist() == table[:, -1].tolist()
    return table[:, :-1], table[:, -1], entry["planted"]


def test_parity():
    x, y, planted = sample("parity", 12, k=4, noise=0.25)
    wrong = np.flatnonzero(x[:, np.array(planted["support"]) - 1].prod(axis=1) != y) + 1
    assert len(planted["support"]) == 4 and set(x.flat) == {1, -1}
    assert wrong.tolist() == planted["flipped_rows"] and 200 < len(wrong) < 300


def test_sparse_takes_any_link():
    x, y, planted = sample("sparse", 9, link="z10/4 + exp(z2)*relu(z1 - z10)", samples=60)
    assert planted["variables"] == ["z1", "z2", "z10"]
    z1, z2, z10 = x[:, np.array(planted["support"]) - 1].T
    assert y == pytest.approx(z10 / 4 + np.exp(z2) * np.maximum(z1 - z10, 0), abs=1e-9)


@pytest.mark.parametrize(
    ("link", "function"), [("He(3, z)", lambda z: z**3 - 3 * z), ("tanh(t) + abs(t)", lambda z: np.tanh(z) + abs(z))]
)
def test_single_index_takes_any_link(link, function):
    x, y, planted = sample("single-index", 10, link=link, samples=200)
    direction = np.array([float(Fraction(text)) for text in planted["direction"]])
    assert direction @ direction == pytest.approx(1, abs=1e-5) and x.std() == pytest.approx(1, abs=0.06)
    assert y == pytest.approx(function(x @ direction), abs=1e-8)


def test_label_noise_has_the_stated_size():
    x, y, planted = sample("sparse", 3, link="z", noise="1/2")
    assert (y - x[:, planted["support"][0] - 1]).std() == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("link", ["z1z2 + z3", "z_1 z_{2} + z_3", "a*b + c"])
def test_a_product_is_never_read_as_one_variable(link):
    x, y, planted = sample("sparse", 3, link=link, samples=20)
    first, second, third = x[:, np.array(planted["support"]) - 1].T
    assert y.tolist() == (first * second + third).tolist()


@pytest.mark.parametrize(
    ("link", "message"), [("log(z)", "no value at z = -1"), ("xy", "xy is not"), ("E(z^2)", "expectation")]
)
def test_a_link_without_a_clear_value_is_bad_input(link, message):
    with pytest.raises(InputError, match=message):
        sample("sparse", 3, link=link)


def test_lwe():
    a, b, planted = sample("lwe", 6, modulus=101, noise=3)
    assert ((a @ planted["secret"] + planted["errors"]) % 101).tolist() == b.tolist()
    assert (a.min(), a.max()) == (0, 100) and np.std(planted["errors"]) == pytest.approx(3, abs=0.3)


def test_planted_clique():
    pairs, edges, planted = sample("planted-clique", 60, k=9)
    inside = np.isin(pairs, planted["clique"]).all(axis=1)
    assert len(pairs) == 1770 and edges[inside].tolist() == [1] * 36 and abs(edges[~inside].mean()) < 0.1


def test_spiked_wigner():
    pairs, entries, planted = sample("spiked-wigner", 64, k=16, snr=5)
    v = np.array(planted["spike"]) / 4
    noise = entries - 5 * 8 * v[pairs.astype(int) - 1].prod(axis=1)
    assert v @ v == 1 and noise.std() == pytest.approx(1, abs=0.05) and entries.std() > 1.1


@pytest.mark.parametrize("family", ["parity", "sparse", "single-index", "lwe", "planted-clique", "spiked-wigner"])
def test_a_size_with_no_hard_regime_is_named(family):
    (caveat,) = make_plan(family, [20, 1500]).caveats()
    assert "At --size 20" in caveat and "no regime that is thought hard" in caveat


def test_the_defaults_lie_between_what_identifies_the_truth_and_what_reveals_it():
    assert [clique_size(n) for n in (2, 200, 1000)] == [2, 13, 17] and clique_size(1000) ** 2 < 1000 / np.e
    assert spike_size(1500, 0.8) ** 2 > 1500
    assert [parity_columns(n, 1000, 0.25) for n in (1, 100, 1000)] == [1, 50, 25]
    x, y, planted = sample("sparse", 100)
    first, *rest = x[:, np.array(planted["support"]) - 1].T
    assert len(rest) == 15 and (y - first - first * np.prod(rest, axis=0)).std() == pytest.approx(3, abs=0.2)
    x, y, planted = sample("single-index", 50, samples=200)
    direction = np.array([float(Fraction(text)) for text in planted["direction"]])
    assert (y - np.cos(20 * x @ direction)).std() == pytest.approx(0.1, abs=0.02)
