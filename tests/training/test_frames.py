import numpy as np

from hardcheck.problems.data import DataSet, Matrix
from hardcheck.training import frames
from hardcheck.training.points import Points


def test_a_tall_frame_is_white_and_drops_dependent_columns(monkeypatch):
    monkeypatch.setattr(frames, "_BLOCK", 50)
    cells = np.random.default_rng(0).integers(-(10**6), 10**6, (400, 4))
    cells[:, 3] = cells[:, 0] - cells[:, 1]
    coordinates = frames.WhiteFrame(Points(DataSet(4, Matrix(cells), (1,) * 400))).coordinates
    assert np.allclose(coordinates.T @ coordinates / 400, np.eye(4))
