"""`netbox-bot run` in a process of its own."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

import aiohttp

from benchmarks.redis_server import free_port

START_SECONDS = 120
GRACE_SECONDS = 60
_CHECKOUT = Path(__file__).parents[1]  # its code is measured, whichever copy is installed


class Replica:
    """It sees no variable but those of `environment`, and keeps its state and its log in `folder`."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self._port = free_port()
        self._folder = folder
        self.log = folder / f"replica-{self._port}.log"
        own = {"NETBOX_BOT_STATE_DIR": str(folder), "NETBOX_BOT_HTTP_PORT": str(self._port)}
        self._environment = environment | own | {"PYTHONPATH": str(_CHECKOUT)}

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()

    @property
    def pid(self) -> int:
        return self._process.pid

    async def start(self) -> None:
        with self.log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "bot", "run", env=self._environment, cwd=self._folder, stdout=log, stderr=log
            )

    async def ready(self) -> None:
        async with asyncio.timeout(START_SECONDS):
            while self._process.returncode is None:
                with suppress(aiohttp.ClientError):
                    async with aiohttp.request("GET", f"http://127.0.0.1:{self._port}/readyz") as reply:
                        if reply.ok:
                            return
                await asyncio.sleep(0.05)
        raise RuntimeError(f"A replica ended by itself:\n{self.log.read_text()[-2000:]}")

    async def stop(self) -> int:
        """As a container runtime does it: SIGTERM, then SIGKILL after the grace period."""
        with suppress(ProcessLookupError):
            self._process.terminate()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), GRACE_SECONDS)
        return await self.kill()

    async def kill(self) -> int:
        with suppress(ProcessLookupError):
            self._process.kill()
        return await self._process.wait()
