"""Collects claims files as tests under `pytest --hardcheck`.

pytest loads this module in every project where hardcheck is installed, so it imports nothing until it is asked to.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "collect hardcheck claims files as tests"
    parser.getgroup("hardcheck").addoption("--hardcheck", action="store_true", help=text)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("hardcheck"):
        from . import pytest_items

        config.pluginmanager.register(pytest_items, "hardcheck-items")
