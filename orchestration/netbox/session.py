"""What the bot knows about NetBox as one token sees it. Outlives a turn."""

from typing import Any

from pydantic import SecretStr

from orchestration.netbox.schema import Schema
from orchestration.netbox.tools import Tools


class Session:
    def __init__(self, tools: Tools, token: SecretStr | None, scope: str, schema: Schema) -> None:
        self.tools = tools
        self.scope = scope
        self.schema = schema
        self._token = token

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        return await self.tools.call(tool, arguments, self._token)
