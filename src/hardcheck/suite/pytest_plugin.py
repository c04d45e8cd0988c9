"""Collects claims files as tests under `pytest --hardcheck`.

pytest loads this module in every project where hardcheck is installed, so it imports nothing until it is asked to.
"""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "collect hardcheck claims files as tests"
    parser.getgroup("hardcheck").addoption("--hardcheck", action="store_true", help=text)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("hardcheck"):
        if int(pytest.__version__.partition(".")[0]) < 7:
            raise pytest.UsageError(f"--hardcheck needs pytest 7 or later, and this is {pytest.__version__}")
        from . import pytest_items

        config.pluginmanager.register(pytest_items, "hardcheck-items")
