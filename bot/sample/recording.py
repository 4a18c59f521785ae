"""The replies that a real NetBox gave about the sample estate. scripts/sample/record.py writes the file."""

import gzip
import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, Self

from orchestration.errors import SettingsError
from orchestration.netbox.schema.types import Object

FORMAT = 1
FILE = Path(__file__).with_name("recording.json.gz")
ROOT = "@root@"  # stands for NetBox's own address
_AGE = re.compile(r"@ago (\d+) ([^@]+)@")


def age_marker(age: timedelta, layout: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    """Stands for a time, so that the history is as recent on any day as when it was written."""
    return f"@ago {age.total_seconds():.0f} {layout}@"


@dataclass(frozen=True)
class Recording:
    objects: dict[str, list[Object]]  # by type, in NetBox's own order
    forbidden: list[str]  # types that the recording's token could not view
    brief_fields: dict[str, list[str]]
    matches: dict[str, dict[str, dict[str, list[int]]]]  # type, filter, value: the ids that NetBox gave
    replies: dict[str, Any]  # by path under /api/: the status, traces and the like

    @classmethod
    def read(cls, now: datetime) -> Self:
        @cache
        def moment(seconds: str, layout: str) -> str:
            return (now - timedelta(seconds=int(seconds))).strftime(layout)

        text = gzip.decompress(FILE.read_bytes()).decode()
        parts = json.loads(_AGE.sub(lambda age: moment(*age.groups()), text))
        if parts.pop("format") != FORMAT:
            raise SettingsError("The sample estate was recorded for another version. Install netbox-bot again.")
        return cls(**parts)
