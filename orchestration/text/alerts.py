"""Pasted alerts as text: telling one from a question, and picking out the identifiers in it."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Literal

MAX_CHARACTERS = 20_000

# One of these makes an alert.
_SURE_SIGNS = re.compile(
    r"""\[(?:firing|resolved|alerting|no\ data)(?::\ ?\d+)?[\],]     # Alertmanager and Grafana
    | \[(?:triggered|recovered|prtg)\b[^\]\n]{0,40}\] | ^\W{0,8}triggered\ \#\d    # Datadog, PRTG and PagerDuty
    | (?-i:\bis\ (?:DOWN|CRITICAL|UNREACHABLE)\ ?[:-]\ )    # Nagios and Icinga
    | \balertname\W{0,3}[=:] | \binstance\ ?=\ ?["']?[\w\[][\w.:\[\]-]*:\d
    | \bproblem\ (?:started|has\ been\ resolved)\ at\b | \bproblem\ name\W{0,2}:    # Zabbix
    | (?-i:^\W{0,8}(?:PROBLEM|RECOVERY|RESOLVED|CRITICAL|WARNING|ALERT|FIRING)\b\W{0,2}
        (?::|\ -\ |\ (?:Host|Service)\ Alert))
    | ^\W{0,8}alert\ for\ device\ \S+\ -\  | \brecovered\ from\ .{1,80}\btime\ elapsed    # LibreNMS
    | (?-i:%[A-Z][A-Z0-9_]+(?:-[A-Z0-9_]+)?-[0-7]-[A-Z0-9_]+ | \b(?:SNMP_TRAP|RPD|CHASSISD)_[A-Z_]+)    # syslog
    | ^\W{0,8}(?:<\d{1,3}>)?[a-z]{3}\ +\d{1,2}\ \d\d:\d\d:\d\d\S*\ +\S+\ +\S+:\ | ^<\d{1,3}>\d
    | ^\W{0,8}\d{4}-\d\d-\d\dt\d\d:\d\d:\d\d\S*\ +\S+\ +\S+:\s
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Any of these can stand in a question, so it takes two.
_HINTS = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        r"^\W{0,8}(?:problem|alert|alarm|trigger|incident|resolved|firing|critical|warning)\W{0,2}(?::|$)",
        r"\bseverity\W{0,3}[=:]",
        r"^\W{0,8}(?:host|hostname|device|node)\W{0,2}:|\b(?:instance|host|hostname)\ ?=",
        r"^\W{0,8}(?:rule|faults|labels|annotations|summary|operational data|(?:expected |service )?impact)\W{0,2}:",
        r"\b(?:maintenance|outage) (?:notice|notification|window|advisory|announcement)\b"
        r"|\b(?:planned|scheduled|emergency) (?:network )?(?:maintenance|works?|outage)\b",
        r"\b(?:circuit|service)s?(?: ids?|\(s\))?(?: affected)?\W{0,2}:|\b(?:circuit|service) id\b",
        r"\bdear (?:valued )?customer\b|\bwill be (?:performing|carrying out|affected|impacted|down|unavailable)\b",
        r"\byour (?:circuits?|services?)\b|\bwe (?:have detected|are (?:currently )?(?:experiencing|aware of))\b",
        r"\b(?:loss of (?:signal|light|service)|fib(?:er|re) (?:cut|break)|engineers are (?:investigating|working))\b",
        r"(?-i:\b(?:CRITICAL|ALERT|(?:[A-Z][a-z]+)+(?:Down|Unreachable))\b)|\b(?:zabbix|librenms|icinga|nagios)\b",
        r"\b(?:packet loss|no icmp response|request timed out|has been down for)\b",
        r"\b\d{1,2}:\d\d(?::\d\d)? ?(?:utc|gmt|z)\b|\d{4}-\d\d-\d\d[ t]\d\d:\d\d",
        r"\b(?:is (?:down|unreachable|unavailable)|unavailable by icmp|"
        r"(?:link|device) (?:is )?down|changed state to)\b",
    )
]

_WH = r"(?:who|whos|whom|whose|what|whats|which|where|wheres|when|why|how)\b"
_OPENER = re.compile(
    rf"\W*(?:(?:hey|hi|ok|so|and|please|pls)\W+)*(?:{_WH}|(?:is|are|was|were|does|do|did|has|have|can|could|any"
    r"|anything|show|list|trace|tell|give|find|check|triage|explain|look)\b)(?!\W{0,2}:\s*\S+\s*$)",
    re.IGNORECASE,
)
_CLOSING_QUESTION = re.compile(rf"(?<=[.,;!)\]}}-])\s+{_WH}[^.?!]*\??$|\s{_WH}[^.?!]*\?$", re.IGNORECASE)
_SENDER_BOILERPLATE = re.compile(r"\b(?:questions?|concerns|inconvenience|unsubscribe)\b", re.IGNORECASE)
# Words that ask for nothing more than the triage card.
_PLAIN_REQUEST = re.compile(
    r"(?:\W|\b(?:hey|hi|please|pls|can|could|you|u|we|do|know|take|have|a|look|at|into|check|triage|explain|tell|me"
    r"|what|whats|s|is|up|going|on|with|here|about|any|ideas?|thoughts|context|help|this|that|it|the|alert|one)\b)*",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"```.*?```|(?:^>[^\n]*\n?)+", re.DOTALL | re.MULTILINE)


def looks_like_alert(text: str) -> bool:
    """Whether `text` holds a monitoring alert, a syslog line or a carrier's notice, with or without a question."""
    alert = split_question(text)[1][:MAX_CHARACTERS]
    if _SURE_SIGNS.search(alert):
        return True
    is_one_question = "\n" not in alert and (_is_question(alert) or _CLOSING_QUESTION.search(alert))
    return not is_one_question and sum(bool(hint.search(alert)) for hint in _HINTS) >= 2


def split_question(text: str) -> tuple[str, str]:
    """The question typed before or after a pasted alert, and the alert. "What is this?" counts as no question."""
    text = "\n".join(text.strip().splitlines())
    question, alert = _split(text) if len(text) <= MAX_CHARACTERS else ("", text)
    question = " ".join(question.split()).strip(" :-")
    return "" if _PLAIN_REQUEST.fullmatch(question) else question, alert.strip()


def _split(text: str) -> tuple[str, str]:
    quoted = [re.sub(r"^> ?", "", part.strip("`"), flags=re.MULTILINE) for part in _QUOTED.findall(text)]
    if quoted and not _SURE_SIGNS.search(around := _QUOTED.sub(" ", text)) and _is_question(around.strip()):
        return around, "\n".join(quoted)

    first, _, rest = text.partition("\n")
    if _OPENER.match(first) or first.endswith("?"):
        end = re.search(r"\?|:(?=\s)|\s(?=\[)|$", first)
        if end and text[end.end() :].strip() and not _SURE_SIGNS.search(first[: end.end()]):
            return text[: end.end()], text[end.end() :]

    rest, _, last = text.rpartition("\n")
    if _SENDER_BOILERPLATE.search(last):
        return "", text
    closing = None if _OPENER.match(last) else _CLOSING_QUESTION.search(last)
    if closing and _SURE_SIGNS.search(before := text[: -len(closing[0])]):
        return closing[0], before
    if rest and _is_question(last) and not _SURE_SIGNS.search(last):
        return last, rest
    return "", text


def _is_question(line: str) -> bool:
    return line.endswith("?") or bool(_OPENER.match(line))


Kind = Literal["name", "address", "port"]


@dataclass(frozen=True)
class Mention:
    """Something in an alert that may identify an object. A `name` is a host's or a circuit's."""

    kind: Kind
    text: str
    line: int
    sure: bool  # a name's label or shape marks it as one; an address is labelled as the alert's host

    @property
    def host(self) -> str:
        """A domain name's first part, which is how NetBox usually names the device."""
        return self.text.partition(".")[0] if _DOMAIN_NAME.fullmatch(self.text) else self.text


_TOKEN = re.compile(r"[^\s,;=()\[\]{}<>|\"'`*“”‘’]+")
_DOMAIN_NAME = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}", re.IGNORECASE)
_TARGET_URL = re.compile(r"\b((?:instance|target)\W{1,4})https?://([^\s/\"'|>]+)[^\s\"'>]*", re.IGNORECASE)
_SLACK_LINK = re.compile(r"<(?:https?://|mailto:|tel:)[^\s|>]*\|([^>\n]*)>")
_NOISE = re.compile(r"\bhttps?://\S+|(?<!\S)[^\s@]+@\S+|%[A-Z][\w-]+|(?<=\w)\[\d+\]|\b\d+(?:\.\d+){4,}\b")
_SYSLOG_HOST = re.compile(
    r"(?:\b[A-Z][a-z]{2} +\d{1,2} |\d-\d\dT)\d\d:\d\d:\d\d\S* +(?![A-Z]{3,4}\b[ :])(?=\S*[^\s:] )"
)
_PORT = re.compile(
    r"(?:(?:[a-z]*ethernet|[a-z]+gige|port-channel|bundle-ether|loopback|management|tunnel|serial|vlan|mgmt|bond"
    r"|gig?|ten?|twe?|fa|fo|hu|eth?|po|lo|ma|tu|vl|ae|em|fxp|swp|vmnic|en[ops])\d+(?:[sf]\d+)*|(?:ge|xe|et|fe)-\d+)"
    r"(?:[/:.]\d+)*",
    re.IGNORECASE,
)
_SEPARATOR = r"[\s*_`\"']*[=:#][\s*_`\"'\[]*$"
_NAME_LABEL = re.compile(
    rf"\b(?:(?:instance|host|host ?name|sysname|device|node|target|cid|circuits?|(?:circuit|service)[ _]?ids?)"
    rf"{_SEPARATOR}|(?:alert for device|circuit id|service id) $)",
    re.IGNORECASE,
)
_LOOSE_LABEL = re.compile(r"\b(?:circuit|device|host|on) $", re.IGNORECASE)
_PORT_LABEL = re.compile(rf"\b(?:ifname|ifdescr|interface|port)(?:{_SEPARATOR}| $)", re.IGNORECASE)
_LIST_HEADING = re.compile(r"\b(?:circuits?|services?|hosts|devices)\b[\w ()]{0,20}:\W{0,4}$", re.IGNORECASE)
_LIST_ITEM = re.compile(r"\W{0,8}(?=\w[^\s:]*\d[^\s:]*(?:\s|$))")
_VERSION_LABEL = re.compile(r"\b(?:version|software|release|firmware)\W{1,4}$", re.IGNORECASE)
_ABOUT_CIRCUITS = re.compile(r"\b(?:circuits?|cid|services?|fib(?:er|re)|maintenance)\b", re.IGNORECASE)
_DATE_OR_FIGURE = re.compile(r"[\d:.+/-]*(?:t[\d:.+-]+)?(?:z|[a-z]{1,2}|[kmg]bps|%)?", re.IGNORECASE)
_HOST_AND_SERVICE = re.compile(r"([^/]*\d[^/]*)/[A-Za-z_]+")  # sw01/PING
_LONGEST_NAME = 253
_MOST_WORDS = 5  # in a name
_LABEL_REACH = 40  # characters before a token in which its label is sought


def mentions(text: str) -> list[Mention]:
    """The possible identifiers in an alert, in order. The same one counts once a line."""
    text = _NOISE.sub(" ", _TARGET_URL.sub(r"\1\2", _SLACK_LINK.sub(r"\1", text)))
    about_circuits = bool(_ABOUT_CIRCUITS.search(text))
    found, in_list = [], False
    for number, line in enumerate(text.splitlines()):
        sender = _SYSLOG_HOST.search(line)
        item = _LIST_ITEM.match(line) if in_list else None
        in_list = bool(item or _LIST_HEADING.search(line) or (in_list and not line.strip()))
        for token in _TOKEN.finditer(line):
            before = line[max(0, token.start() - _LABEL_REACH) : token.start()]
            # A syslog line's sender and the items in a list of hosts count as labelled.
            if any(match and match.end() == token.start() for match in (sender, item)):
                before = "host="
            for kind, word, sure in _read(token[0], before, about_circuits):
                found.append(Mention(kind, word, number, sure))
    return list(dict.fromkeys(found))


def phrases(text: str) -> list[Mention]:
    """Every run of a few words, as a name that may have spaces in it."""
    found = []
    for number, line in enumerate(text.splitlines()):
        words = [word.strip(".:!?") for word in _TOKEN.findall(line)]
        for start in range(len(words)):
            runs = (words[start : start + length] for length in range(1, _MOST_WORDS + 1))
            found += [Mention("name", " ".join(run), number, sure=False) for run in runs]
    return list(dict.fromkeys(found))


def _read(token: str, before: str, about_circuits: bool) -> list[tuple[Kind, str, bool]]:
    word = token.strip(".:!?_~#•-")
    if len(word) > _LONGEST_NAME:
        return []
    if address := _address(token.rstrip(".")) or _address(word):
        return [] if _VERSION_LABEL.search(before) else [("address", address, bool(_NAME_LABEL.search(before)))]
    if _PORT.fullmatch(word):
        return [("port", word, True)]
    if _DATE_OR_FIGURE.fullmatch(word) and not re.fullmatch(r"\d{5,}(?:[/-]\d+)*", word):
        return []
    if ":" in word:  # host:9100, host:Gi0/1 or label:value; or a name with a colon in it
        head, _, tail = word.partition(":")
        parts = _read(head, before, about_circuits) + _read(tail, f"{head}:", about_circuits=False)
        return [("name", word, False), *parts]
    if service := _HOST_AND_SERVICE.fullmatch(word):
        return [("name", word, False), *_read(service[1], before, about_circuits)]
    has_digit = any(letter.isdigit() for letter in word)
    if _PORT_LABEL.search(before) and has_digit and not word.isdigit():
        return [("port", word, True)]
    if _NAME_LABEL.search(before):
        return [("name", word, True)]
    if word.isdigit() and not about_circuits:
        return []
    if has_digit or "-" in word or _DOMAIN_NAME.fullmatch(word):
        is_host_name = has_digit and word.count(".") > 1 and bool(_DOMAIN_NAME.fullmatch(word))
        return [("name", word, is_host_name or (has_digit and bool(_LOOSE_LABEL.search(before))))]
    return []


def _address(word: str) -> str | None:
    bare = re.sub(r"/\d{1,3}$|(?<=\d)[:+]\d{1,5}$" if "." in word else r"/\d{1,3}$", "", word)
    try:
        address = ipaddress.ip_address(bare)
    except ValueError:
        return None
    return None if address.is_unspecified or address.is_reserved else str(address)  # a netmask is reserved
