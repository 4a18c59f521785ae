"""Socket Mode: envelopes out, acknowledgements back, and Slack's retries."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from bot.slack_standin.workspace import APP, Json, Message

_MOST_CONNECTIONS = 10


@dataclass
class Delivery:
    """One payload on its way to the app."""

    type: str  # events_api, slash_commands or interactive
    payload: Json
    message: Message | None = None  # the one that an event is about
    attempts: int = 0
    ack_seconds: float | None = None  # of the attempt that was acknowledged; None if none was
    response: Json | None = None  # what came with the acknowledgement
    settled: asyncio.Event = field(default_factory=asyncio.Event)  # acknowledged, or given up


class Sockets:
    """Payloads go to the open connections in turn. Events are retried; commands and clicks are not."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self.connections: list[web.WebSocketResponse] = []
        self.opened = 0  # connections so far
        self.deliveries: list[Delivery] = []
        self.ack_timeout = 3.0
        self.retry_delays: tuple[float, ...] = (0, 60, 300)  # Slack's own; shorten them for a fault run
        self.failing_handshakes: float = 0  # how many of the next ones get a 503; may be `math.inf`
        self._tickets: set[str] = set()
        self._notify = notify
        self._sent = 0
        self._awaited: dict[str, asyncio.Future[Json | None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def ticket(self) -> str:
        """Lets one handshake be tried."""
        self._tickets.add(ticket := uuid.uuid4().hex)
        return ticket

    def send(self, delivery: Delivery) -> Delivery:
        self.deliveries.append(delivery)
        task = asyncio.create_task(self._deliver(delivery))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return delivery

    async def refresh(self, reason: str = "refresh_requested") -> None:
        """Ask every client to reconnect, as Slack does every few hours."""
        for connection in list(self.connections):
            await connection.send_json({"type": "disconnect", "reason": reason})

    async def drop(self) -> None:
        """Close every connection without warning."""
        await asyncio.gather(*(connection.close() for connection in self.connections))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.drop()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        if (ticket := request.query.get("ticket", "")) not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(ticket)
        if self.failing_handshakes > 0:
            self.failing_handshakes -= 1
            raise web.HTTPServiceUnavailable
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        if len(self.connections) >= _MOST_CONNECTIONS:
            await connection.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return connection
        self.connections.append(connection)
        self.opened += 1
        self._notify()
        try:
            hello = {"type": "hello", "num_connections": len(self.connections), "connection_info": {"app_id": APP}}
            await connection.send_json(hello)
            async for frame in connection:
                ack = frame.json() if frame.type == WSMsgType.TEXT else {}
                if (waiting := self._awaited.get(ack.get("envelope_id", ""))) and not waiting.done():
                    waiting.set_result(ack.get("payload"))
        except ConnectionError:
            pass  # the client died
        finally:
            self.connections.remove(connection)
            self._notify()
        return connection

    async def _deliver(self, delivery: Delivery) -> None:
        retry_delays = self.retry_delays if delivery.type == "events_api" else ()
        for delay in (0, *retry_delays):
            await asyncio.sleep(delay)
            with contextlib.suppress(TimeoutError):
                await self._attempt(delivery)
                break
        delivery.settled.set()
        self._notify()

    async def _attempt(self, delivery: Delivery) -> None:
        envelope_id, is_event = str(uuid.uuid4()), delivery.type == "events_api"
        envelope: Json = {"type": delivery.type, "envelope_id": envelope_id, "payload": delivery.payload}
        envelope["accepts_response_payload"] = not is_event
        if is_event:
            envelope |= {"retry_attempt": delivery.attempts, "retry_reason": "timeout" if delivery.attempts else ""}
        delivery.attempts += 1
        ack = self._awaited[envelope_id] = asyncio.get_running_loop().create_future()
        started = time.monotonic()
        try:
            if self.connections:
                self._sent += 1
                with contextlib.suppress(ConnectionError):
                    await self.connections[self._sent % len(self.connections)].send_json(envelope)
            delivery.response = await asyncio.wait_for(ack, self.ack_timeout)
        finally:
            del self._awaited[envelope_id]
        delivery.ack_seconds = time.monotonic() - started
        if delivery.message:
            delivery.message.acknowledged = True
