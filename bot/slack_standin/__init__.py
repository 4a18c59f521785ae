"""A local Slack for the demo, the tests and the benchmarks. The real Bolt app connects to it over loopback.

    async with SlackStandIn() as slack, running_bot(slack.settings(base)):
        question = await slack.mention("how many devices are offline?")
        answer = await slack.reply_to(question)
        await slack.click(answer, "Next")

`SlackStandIn` is what people do, `Workspace` what they see, `Sockets` and `WebApi` what the app connects to.
"""

from bot.slack_standin.sockets import Delivery
from bot.slack_standin.standin import SlackStandIn
from bot.slack_standin.workspace import BOT, CHANNEL, TEAM, USER, Channel, File, Message, User

__all__ = ["BOT", "CHANNEL", "TEAM", "USER", "Channel", "Delivery", "File", "Message", "SlackStandIn", "User"]
