"""The list that a person attached to their question."""

import asyncio
from pathlib import PurePosixPath

from yarl import URL

from bot.slack import scopes
from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from bot.slack.blocks import Json
from orchestration.errors import Refused
from orchestration.reports.lists.files import ListFile, read_list_file, require_small

_SLACKS_API, _SLACKS_FILES = URL("https://slack.com"), URL("https://files.slack.com")
_TEXT = (".txt", ".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_CHUNK = 64 * 1024


def possible_lists(event: Json) -> list[str]:
    """The ids of a message's files, less those that are plainly something else, such as a screenshot."""
    return [file["id"] for file in event.get("files") or [] if "id" in file and _may_be_a_list(file)]


def _may_be_a_list(file: Json) -> bool:
    is_undescribed = file.get("file_access") == "check_file_info"  # as in a Slack Connect channel
    return is_undescribed or _is_text(file) or _suffix(file) in _WORKBOOKS


def _is_text(file: Json) -> bool:
    return _suffix(file) in _TEXT or file.get("mimetype") in ("text/plain", "text/csv")


def _suffix(file: Json) -> str:
    return PurePosixPath(file.get("name") or "").suffix.lower()


async def attached_list(api: SlackApi, file_ids: list[str]) -> ListFile:
    """Raises `BotError`, with what the person or an admin can do about it."""
    if file_ids[1:]:
        raise Refused("I read one attached file at a time.")
    try:
        with slack_errors():
            file = (await api.web.files_info(file=file_ids[0]))["file"]
    except SlackRefused as error:
        advice = scopes.ATTACHED_LISTS.advice(scopes.ATTACHED_LISTS.scopes) if error.code == "missing_scope" else error
        raise Refused(f"I can't open the attached file, so please paste the list.\n{advice}") from error
    name = file.get("name") or "The file"
    if not _is_text(file) or file.get("is_external"):
        raise Refused(f"I can't read {name}. Attach the list as CSV or as plain text.")
    require_small(name, file.get("size") or 0)
    content = await _download(api, name, file.get("url_private_download") or file.get("url_private") or "")
    return await asyncio.to_thread(read_list_file, name, content)


def file_origin(api_url: str) -> URL:
    """The only place to which a download takes the token: Slack's file host, or whatever stands in for Slack."""
    origin = URL(api_url).origin()
    return _SLACKS_FILES if origin in (_SLACKS_API, _SLACKS_API.with_host("www.slack.com")) else origin


async def _download(api: SlackApi, name: str, address: str) -> bytes:
    url, session, content = URL(address), api.web.session, bytearray()
    if not url.absolute or url.origin() != file_origin(api.web.base_url):
        raise Refused(f"{name} is not kept by Slack itself, so I won't fetch it. Paste the list instead.")
    assert session
    headers = {"Authorization": f"Bearer {api.web.token}"}
    with slack_errors():
        async with session.get(url, headers=headers, allow_redirects=False, proxy=api.web.proxy) as response:
            # To a token that may not have the file, Slack gives its sign-in page, or a redirect to that.
            if response.status != 200 or response.content_type == "text/html":
                raise SlackError(
                    f"Slack did not give me {name} (HTTP {response.status}). Try again, or paste the list."
                )
            async for chunk in response.content.iter_chunked(_CHUNK):
                content += chunk
                require_small(name, len(content))
    return bytes(content)
