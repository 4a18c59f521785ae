import json
from pathlib import Path

import jsonschema
import yaml

from bot.slack.scopes import OPTIONAL_SCOPES, SCOPES

HERE = Path(__file__).parent
MANIFEST = yaml.safe_load((HERE.parents[2] / "manifest.yml").read_text())


def test_the_manifest_passes_slacks_schema():
    """The schema is slackapi/manifest-schema at c50cfa8, under the licence beside it."""
    schema = json.loads((HERE / "manifest.schema.json").read_text())
    assert not list(jsonschema.validators.validator_for(schema)(schema).iter_errors(MANIFEST))


def test_the_manifest_asks_for_the_scopes_that_the_bot_uses():
    assert MANIFEST["oauth_config"]["scopes"]["bot"] == [*SCOPES, *OPTIONAL_SCOPES]
