"""Inputs that `fuzz.py` found faults with."""

import pytest

from tests.terminal.fuzz import check_input


@pytest.mark.parametrize("data", [pytest.param(b"\x1b[!\\", id="cut after an intermediate byte")])
def test_input(data):
    check_input(data)
