"""Files the completions that hooks spooled while no server answered."""

import asyncio
import logging
import os

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.wire import spool
from vibelink_tui.wire.errors import InvalidArguments, NewerFormat, NotFound
from vibelink_tui.wire.files import set_aside

log = logging.getLogger(__name__)

_REFUSED = (InvalidArguments.exit_status, NotFound.exit_status)


class SpoolDrain:
    def __init__(self, folder: str, dispatcher: Dispatcher, events: EventBus) -> None:
        self._folder = folder
        self._dispatcher = dispatcher
        self._events = events
        self._too_new: set[str] = set()

    async def drain(self) -> None:
        """A report is deleted only after it is filed. Its invocation id makes a repeat harmless."""
        for path in spool.waiting(self._folder):
            if path not in self._too_new and not await self._file(path):
                return  # the store is failing, so the rest can wait for the next round too

    async def _file(self, path: str) -> bool:
        try:
            request = await asyncio.to_thread(spool.load, path)
        except NewerFormat as error:
            self._too_new.add(path)
            self._events.publish(Notice(str(error), "error"))
            return True
        except InvalidArguments:
            self._events.publish(
                Notice(f"A damaged report was set aside as {set_aside(path)}.", "error")
            )
            return True
        reply = await self._dispatcher.serve(request)
        if reply.status in _REFUSED:
            log.warning("Dropped a spooled report, which was refused with status %d", reply.status)
        elif reply.status:
            return False
        os.unlink(path)
        return True
