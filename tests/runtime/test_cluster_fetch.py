"""A result that is slow to arrive, as one is whose worker has died, does not mean that the scheduler is lost."""

from unittest.mock import Mock

import pytest

from hardcheck.runtime.cluster import _Cluster
from hardcheck.runtime.errors import InputError


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr("distributed.Client", Mock())
    made = _Cluster("tcp://127.0.0.1:1")
    made.check_workers = Mock()
    return made


def test_a_late_result_is_waited_for(cluster):
    future = Mock(status="lost", result=Mock(side_effect=[TimeoutError, TimeoutError, "done"]))
    assert cluster.outcome(future) == "done"
    assert cluster.check_workers.call_count == 2


def test_the_wait_ends_with_the_scheduler(cluster):
    cluster.check_workers.side_effect = cluster.fault("was lost")
    with pytest.raises(InputError, match="was lost"):
        cluster.outcome(Mock(status="lost", result=Mock(side_effect=TimeoutError)))


def test_a_task_that_raises_a_timeout_is_not_waited_for(cluster):
    with pytest.raises(InputError):
        cluster.outcome(Mock(status="error", result=Mock(side_effect=[TimeoutError, "done"])))
