"""Lets calls that need the store at about the same time share one trip to it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class SharedWork(Generic[Result]):
    """For one event loop. Runs of the work never overlap."""

    def __init__(self, work: Callable[[], Awaitable[Result]], gather_seconds: float = 0) -> None:
        self._work = work
        self._gather_seconds = gather_seconds
        self._turn = asyncio.Lock()
        self._next: asyncio.Task[Result] | None = None

    def next_run(self) -> Awaitable[Result]:
        """One that has not begun yet. A caller that is cancelled leaves it to the others."""
        self._next = self._next or asyncio.create_task(self._run())
        return asyncio.shield(self._next)

    async def _run(self) -> Result:
        await asyncio.sleep(self._gather_seconds)
        async with self._turn:
            self._next = None
            return await self._work()
