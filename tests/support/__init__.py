"""Real servers in scratch homes, and real terminals to attach to them."""

from tests.support.home import VIBELINK, Home
from tests.support.outer import OuterTerminal
from tests.support.waiting import wait_until

__all__ = ["VIBELINK", "Home", "OuterTerminal", "wait_until"]
