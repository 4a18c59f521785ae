"""Words to steps without a model. A sentence is answered only if frames account for every word and give one plan.

text -> tokens -> tagger, lookups -> frames (patterns) -> readings -> planning -> a plan
                                        no reading, or several -> guesses, labels -> unsure, with buttons
"""

from orchestration.understand.lists import is_a_long_list
from orchestration.understand.message import is_addressed_to_bot, is_reset, understand, understand_file, with_its_alert

__all__ = ["is_a_long_list", "is_addressed_to_bot", "is_reset", "understand", "understand_file", "with_its_alert"]
