"""Words to steps without a model: a small grammar that understands a question whole, or declines it.

tokens -> tagger -> lookups -> binding -> remarks -> idioms -> a report's rule, a follow-up, or a fetch question
"""

from orchestration.understand.message import is_addressed_to_bot, is_reset, understand

__all__ = ["is_addressed_to_bot", "is_reset", "understand"]
