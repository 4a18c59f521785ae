import re
from pathlib import Path

import pytest

from orchestration.settings import Settings, load_settings, variable

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
DOCUMENTED = dict(re.findall(r"^\| `([A-Z_]+)` \| (?:`(.*?)` )?\|", PAGE, re.MULTILINE))


def test_the_page_lists_exactly_the_settings():
    assert set(DOCUMENTED) == set(map(variable, Settings.model_fields))


def test_the_documented_defaults_are_the_real_ones(monkeypatch):
    monkeypatch.delenv("NETBOX_BOT_STATE_DIR")
    defaults = load_settings()
    for name, value in DOCUMENTED.items():
        monkeypatch.setenv(name, value)
    assert load_settings().model_dump() == defaults.model_dump()
    for field in Settings.model_fields:
        assert DOCUMENTED[variable(field)] or not getattr(defaults, field), f"{field} has an undocumented default"


def test_the_json_examples_load():
    Path(".env").write_text(PAGE.partition("```sh\n")[2].partition("```")[0])
    settings = load_settings()
    assert settings.channel_tokens["C0123ABCD"].get_secret_value() == "nbt_key.secret"
    assert settings.mcp_servers["monitoring"].tools == ["list_alerts"]


def test_the_example_file_names_only_real_settings():
    names = re.findall(r"^#?([A-Z_]+)=", (ROOT / ".env.example").read_text(), re.MULTILINE)
    assert "NETBOX_URL" in names
    assert set(names) <= set(DOCUMENTED)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfNETBOX_URL=https://nb.example.com\r\nNETBOX_TOKEN=abc\r\n",
        b"NETBOX_URL=\"https://nb.example.com\"\nNETBOX_TOKEN='abc'",
        b"export NETBOX_URL = https://nb.example.com/api/  # ours\nnetbox_token=abc \n",
    ],
    ids=["notepad", "quoted", "loosely typed"],
)
def test_a_dot_env_reads_the_same_however_it_was_saved(saved):
    Path(".env").write_bytes(saved)
    settings = load_settings()
    assert (settings.netbox_url, settings.netbox_token.get_secret_value()) == ("https://nb.example.com", "abc")
