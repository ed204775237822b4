"""Ends what a holder keeps, when there is no server to do it."""

import asyncio
from pathlib import Path

from vibelink_tui.ptys.holder_link import HolderLink
from vibelink_tui.ptys.pty import Pty


def end_held_programs(data_dir: Path) -> None:
    asyncio.run(_end_all(HolderLink(data_dir)))


async def _end_all(holder: HolderLink) -> None:
    holder.find()
    ptys = [Pty(program, lambda _: None, lambda: 0) for program in holder.inherited]
    await asyncio.gather(*(pty.end() for pty in ptys))
    holder.forget_last_words()
    await holder.stop()
