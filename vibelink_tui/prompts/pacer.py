"""Lets panes go on a few at a time after a usage limit, so that they do not all rush at once."""

import asyncio

PANES_AT_A_TIME = 3
SECONDS_BETWEEN = 15.0


class Pacer:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(PANES_AT_A_TIME)

    async def turn(self) -> None:
        await self._places.acquire()
        asyncio.get_running_loop().call_later(SECONDS_BETWEEN, self._places.release)
