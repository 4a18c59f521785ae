"""Checks that people's words reach this estate's objects."""

from bot.doctor.finding import Check, Finding
from orchestration.names.aliases import Aliases, read_aliases
from orchestration.names.directory import Directory
from orchestration.names.roles import is_everyday
from orchestration.netbox.client.gateway import open_gateway
from orchestration.objects.type_names import ROLE
from orchestration.principal import Principal
from orchestration.settings import Settings, variable
from orchestration.state.store import open_store
from orchestration.text.wording import counted, listed

_MOST_LISTED = 50


async def check_names(settings: Settings) -> Check:
    aliases = read_aliases(settings.aliases)
    async with open_store(settings) as store, open_gateway(settings, store) as gateway:
        netbox = await gateway.open(Principal())
        directory = Directory(netbox)
        await directory.load()
        dangling = []
        for object_type in dict.fromkeys(alias.type for alias in aliases.all):
            own = [alias for alias in aliases.all if alias.type == object_type]
            found = await directory.find_all([name for alias in own for name in alias.names], [object_type])
            noun = netbox.schema.types[object_type].singular
            dangling += [
                f"The alias “{alias.word}” points nowhere: the token sees no {noun} “{name}”."
                for alias in own
                for name in alias.names
                if not found[name]
            ]
    for problem in dangling:
        yield Finding("warning", f"{problem} Correct it in {settings.aliases}.")
    if aliases.all and not dangling:
        yield Finding("ok", f"{counted(len(aliases.all), 'alias', 'aliases')}, all found in NetBox.")
    if not directory.forbidden(ROLE):
        yield Finding("ok", _about_roles(directory, aliases))


def _about_roles(directory: Directory, aliases: Aliases) -> str:
    names = [name for alias in aliases.all if alias.type == ROLE for name in alias.names]
    aliased = {entry for name in names for entry in directory.called(name, [ROLE])}
    unreached = [role.ref.label for role in directory.entries(ROLE) if role not in aliased]
    unreached = [name for name in unreached if not is_everyday(name)]
    if not unreached:
        return "An everyday word, such as “switches”, reaches each device role."
    return (
        f"No everyday word, such as “switches”, reaches these roles: {listed(unreached, most=_MOST_LISTED)}. "
        f"They answer to their own names. {variable('aliases')} adds words: see docs/names.md."
    )
