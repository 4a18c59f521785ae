"""What a group is called."""

from collections import Counter

from orchestration.conversation.turn import Turn
from orchestration.fetch.tally import Group
from orchestration.names.entries import distinct_labels
from orchestration.reply import NO_GROUP
from orchestration.steps import Ref


async def group_labels(turn: Turn, groups: list[Group]) -> dict[Group, str]:
    labels = {group: group.label if group else NO_GROUP for group in groups}
    repeated = {text for text, count in Counter(labels.values()).items() if count > 1}
    namesakes = [group for group in groups if isinstance(group, Ref) and group.label in repeated]
    for object_type in {group.type for group in namesakes}:
        refs = [group for group in namesakes if group.type == object_type]
        entries = await turn.directory.by_ref(refs)
        labels |= dict(zip(refs, distinct_labels(turn.netbox, entries), strict=True))
    return labels
