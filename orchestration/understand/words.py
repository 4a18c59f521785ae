"""The ordinary words that the grammar knows, by the part that they play. A phrase may play several."""

from collections import defaultdict

# These carry no meaning of their own and may be left over.
_SOFT = {
    "filler": "anyway|kinda|directly|allocation|reference|points|resolves|resolve|i mean|i meant|i after|id love|"
    "would love|would be grateful for|be so kind as to|just curious|just wondering|just checking|if possible|though|"
    "your|held|situated|based|placed|found|housed|resides|reside|hosted|operate|operated|present|matter|matters|the|"
    "our|my|we|i|me|you|us|please|pls|plz|can|could|would|will|should|kindly|quick|quickly|currently|right now|"
    "at the moment|atm|overall|altogether|exactly|actually|really|still|yet|again|ok|okay|so|well|um|hmm|oh|cool|"
    "great|nice|right|sorry|btw|fyi|asap|in netbox|from netbox|on netbox|according to netbox|netbox|on record|on file|"
    "recorded|documented|registered|listed|defined|configured|known|exist|exists|existing|do|does|did|to be|need|want|"
    "would like|id like|wanna|know|tell|remind|let me know|any idea|anyone know|does anyone know|wondering|check|see|"
    "all kinds|any kind|all types|of any kind|of all kinds|in total|across the board|everywhere|anywhere|globally|"
    "company wide|worldwide|in the estate|in our inventory|in the inventory|in the network|in our network|"
    "in the system|on our network|for me|thanks|thank you|thx|ty|cheers|hi|hey|hello|yo|morning|good morning|"
    "good afternoon|good evening|folks|team|bot|question|quick question|quick one|current|entire|whole|marked|"
    "marked as|set to|flagged|flagged as|as|located|sitting|sits|sit|live|lives|living|installed|deployed|mounted|"
    "belong|belongs|belonging|use|uses|using|run|runs|running|got|child|value|number|entries|records|objects|being|"
    "been|supposed to be|meant to be|at all|if any|completely|may i|might i|would you mind|finding|find out|ugh|hiya|"
    "wait|heads up|real quick|by any chance|out of curiosity|onsite now|on site now|they want|they need|"
    "so far|of course|if you would|if you could|if you can|checking|correspond|corresponds|i go to",
    "a": "a|an|any|some|a single",
    "is": "is|are|was|were|be|am|whats|wheres|whos|thats|isnt|arent|=|==|:|equals|equal to",
    "have": "carrying|bearing|holding|have|has|having|with|own|owns|whose|where|carry|carries|hold|holds",
    "prep": "inside of|over in|over at|against|supplied by|in|at|on|of|for|from|to|inside|within|under|across|into|by|"
    "about|made by|owned by|provided by|hosted on|used by|assigned to|attached to|part of|out of|given to|used for|"
    "associated with",
    "which": "what|which|whats|that|who|whos",
    "list": "identify|provide|produce|report|tabulate|retrieve|return|confirm|specify|indicate|name all|"
    "make a list of|list|show|display|find|get|give|gimme|fetch|pull up|bring up|look up|lookup|search|search for|"
    "print|enumerate|list of|list out|inventory of|looking for|look for|have a look at|take a look at",
    "detail": "details|detail|info|information|informations|describe|tell me about|everything about|all about|"
    "more about|card|specs|am i looking at",
    "all": "all|every|all of|both",
    "only": "counting only|only counting|restrict this to|restrict that to|limit that to|limit it to|limited to|"
    "restricted to|narrow it to|narrow that to|solely|exclusively|only|just|only show|filter to|narrow to|limit to|"
    "restrict to|keep",
    "pause": ",|.|?|!|;|-|(|)",
    "and": "and|&|plus|as well as|along with|and also",
    "but": "but",
}
_HARD = {
    "or": "or|nor|/",
    "not": "!=|not|no|non|without|w/o|isnt|arent|dont|doesnt|havent|hasnt|never|neither|lack|lacks|lacking|missing|"
    "zero|outside|outside of",
    "except": "anything other than|anything but|with the exception of|omit|omitting|except|except for|excluding|"
    "exclude|other than|apart from|aside from|besides|but not|leaving out|leave out|ignoring|ignore|minus|skip|drop|"
    "excl|skipping|leaving aside|hide|filter out|not counting|not including",
    "excluded": "excluded|aside|left out",
    "blank": "blank|empty|unset|null|none|not set|isnt set|not filled in|missing",
    "filled": "set|filled in|filled|assigned|attached|populated",
    "count": "counts|make a count of|how many|count|number of|# of|#|no of|num of|count of|total number of|tally|"
    "headcount|num",
    "total": "total|sum|sum of|add up|combined|how much",
    "by": "by|per|each|for each|in each|at each|of each|on each|grouped by|broken down by|split by",
    "breakdown": "summarise|summarize|breakdown|break down|break|group|grouped|split|distribution of",
    "sorted": "sorted by|sort by|ordered by|order by",
    "most": "the most|most|the highest|highest|most common|the highest number of|the largest number of",
    "top": "top",
    "where": "where|wheres|whereabouts|locate|racked",
    "who": "who|whos|whose|whom|which user|what user",
    "it": "it|its|that|this|that one|this one",
    "there": "there|here",
    "those": "those|them|these|they|their|ones|theirs",
    "else": "else|other",
    "how": "how",
    "between": "between",
    "same": "what about|how about|same for|same but|same thing for|same question for|same list|same thing|same|now|"
    "instead|also|then",
    "contents": "contents of",
    "anything": "anything|everything|stuff|things|something",
    "named": "named|called|labelled|labeled",
    "tagged": "tagged|tagged with|tagged as|labelled|labeled",
    "contains": "contains|contain|containing|like|matching|matches|match|mentioning|mentions|includes|including",
    "starts": "starts with|start with|starting with|begins with|begin with|beginning with|prefixed with",
    "ends": "ends with|end with|ending with|ending in|ends in|end in",
    "in_name": "in the name|in their name|in their names|in its name|in name|in the hostname",
    "gt": ">|more than|over|above|greater than|larger than|bigger than|higher than|after|later than|exceeding",
    "gte": ">=|≥|at least|minimum|min|no less than",
    "lt": "<|less than|fewer than|under|below|smaller than|lower than|before|earlier than",
    "lte": "<=|≤|at most|up to|no more than",
    "or_more": "or more|or higher|or above|or greater",
    "or_less": "or less|or fewer|or lower|or below",
    "site_word": "office|dc|datacenter|data center|data centre|datacentre|branch|campus|building|pop|location|facility",
    "region_word": "state|country|area",
    "version": "ipv4|v4|ipv6|v6",
    # Reports.
    "block": "block|blocks",
    "free": "not in use|free|available|unused|left|remaining|remain|spare|open|vacant|unallocated|headroom|"
    "not occupied|unoccupied|not taken",
    "next": "next|first|lowest|new|another",
    "used": "utilization|utilisation|util|usage|utilized|utilised|used|in use|full|how full|occupancy|occupied|"
    "capacity|load|loaded|consumed|consumption|taken|allocated|used for",
    "percent": "%|percent|percentage|pct",
    "fullest": "fullest|busiest|most utilized|most utilised|most used|most full|most loaded|highest utilization|"
    "highest utilisation",
    "emptiest": "emptiest|least utilized|least utilised|least used|least full|least loaded|lowest utilization|"
    "lowest utilisation",
    "space": "space|rack space|room|u|us|units|unit|rack units|ru|rus",
    "contiguous": "contiguous|consecutive|in a row|gap|slot|fit|fits",
    "power": "power|watts|wattage|draw|power draw",
    "link": "each end|on each end|both ends|attached to|peer|joined|joins|attached|arrives|connected|connect|connects|"
    "connection|plugged|plug|plugs|plugged in|cabled|patched|wired|linked|goes|go|going|lead|leads|other end|far end|"
    "other side|remote end|come in|comes in|end up|ends up|ends|endpoints|two ends|join|handoff|"
    "hooked up|hooked",
    "trace": "trace|path|cable path|cable trace|hop by hop|end to end|through the patch panels|follow",
    "lands": "land|lands|terminate|terminates|terminated|terminating|delivered|serve|serves",
    "neighbours": "neighbors|neighbours|neighbor|neighbour|peers|connections|links|cabling|adjacent",
    "powers": "draw power from|draws power from|powers|powered by|powered from|powering|get power|gets power|"
    "get its power|gets its power|fed by|fed from",
    "network": "network",
    "console": "console",
    "impact": "is it safe to|safe to|impact|impacted|impacts|affected|affect|affects|depends|depend|dependent|"
    "dependencies|dependents|relies|rely|hit|hits|hangs off|hang off|hanging off|blast radius|breaks|downstream|"
    "happens|at risk|goes with it|go with it|take a hit|takes a hit|suffer|suffers|do we lose|would we lose|"
    "go down with|goes down with|interrupted|disrupted",
    "loses_power": "lose the power|goes off|go off|loses power|lose power|goes dark|go dark",
    "loses_network": "loses connectivity|lose connectivity|loses network|lose network|isolated|cut off",
    "outage": "restarted|reloaded|dies|die|died|fails|fail|failure|goes down|go down|went down|goes offline|outage|"
    "trips|reboot|rebooting|rebooted|restart|reload|unplug|unplugging|unplugged|pull|lose|losing|shut down|shut off|"
    "shutting down|power off|powered off|turn off|switch off|take down|taking down|take out|cut|maintenance|"
    "going down|failing|switched off|turned off|taken down|just went down|just died|just failed",
    "if": "if|when|once",
    "when": "when|what date|until when",
    "changed": "changed|changes|change|changelog|change log|history|change history|audit log|audit trail|activity|"
    "touched|messed with|happened|been up to",
    "updated": "updated|updates|edited|edits|modified|modifications",
    "created": "creates|creations|created|added|additions",
    "deleted": "deletes|deleted|removed|deletions",
    "setting": "made|set|marked|took|put|turned",
    "latest": "last|last time|latest|most recent|newest|most recently",
    "recent": "recent|recently|lately",
    "user": "user|users|person|people",
    "action": "action",
    "journal": "journal|journals|journal entries|journal entry|journal notes|journal note",
    "contact": "contact|contacts|contact details|contact info|contact person|point of contact|poc|call|phone|ring|"
    "reach|escalate|remote hands",
    "summary": "summary|summarize|summarise|overview|rundown|at a glance",
    "compare": "compare|comparison|vs|versus|side by side|compared to|compared with",
    "audit": "audit|data quality|hygiene|sanity check",
    "duplicate": "duplicate|duplicates|duplicated|dupes|dupe|dup|conflicting|conflicts|used twice|used more than once",
    "orphan": "orphan|orphaned",
    "elevation": "elevation|rack elevation|diagram|rack diagram|layout|draw|picture|drawing|look like|looks like",
    "subnetting": "usable|netmask|mask|subnet mask|wildcard|broadcast|network address|range|range of|size|big|hosts|"
    "subnet calc|ipcalc|first and last",
    "split": "split|divide|carve|subdivide",
    "narrowest": "the most specific|most specific|longest matching|longest match",
    "overlap": "overlap|overlaps|overlapping",
    "place": "put|place|rack up|mount|install|fit",
    "write": "apply|bounce|attach|detach|set|change|update|edit|modify|add|create|make|delete|remove|rename|move|"
    "reserve|assign|allocate|unassign|release|mark|tag|untag|decommission|connect|disconnect|put|enable|disable|"
    "provision|register|swap|replace|clear|wipe|purge|flip|bump|fix|reboot|restart|shut down|reassign|retire|book|"
    "grab|claim|import|erase|nuke|shut|shutdown|no shut|unshut|decom|turn off|turn on|get rid of|log a",
    # Real words that NetBox knows nothing about. Listed so that none is taken for a misspelling.
    "foreign": "itself|themselves|thought|routes|route|routed|routing|switched|traffic|ping|uptime|alive|reachable|"
    "bgp|ospf|logs|errors|sides|older|oldest|ranked|reversed|served|saves|rates|posts|parts|cores|stats|rocks|risks|"
    "tenth|least",
}
# Words that turn a remark about one object into a remark about another: "the box next to it".
RELATIONAL = frozenset(
    "next beside behind above below under over other another peer partner twin pair neighbour neighbor upstream "
    "downstream uplink gateway replacement replaced replaces replacing old new previous former before after near "
    "nearby same instead backup standby secondary redundant parent child whatever something".split()
)
# What an answer is wanted for. "For the quarterly report" narrows nothing down, as "for the lab" might.
PAPERWORK = frozenset(
    "report deck slides presentation plan audit review ticket case advisory meeting renewal claim quote budget rma loa "
    "spreadsheet email docs documentation postmortem survey paperwork form invoice order handover proposal "
    "tracker planning tac".split()
)
# Parts of site and company names that do not single one out: "edge routers" are not at a site called Lisbon Edge.
GENERIC = frozenset(
    "edge lab labs core branch office hosting systems inc corp corporation company ltd llc gmbh state university dc "
    "data center centre main campus remote prod production test dev hq north south east west central new old store "
    "enterprises industries trust banking bank communications networks services cloud group site primary backup "
    "facilities level port pair".split()
)
SOFT = frozenset(_SOFT)


def _by_phrase() -> dict[str, frozenset[str]]:
    tags: dict[str, set[str]] = defaultdict(set)
    for tag, phrases in (_SOFT | _HARD).items():
        for phrase in phrases.split("|"):
            tags[phrase].add(tag)
    return {phrase: frozenset(found) for phrase, found in tags.items()}


TAGS = _by_phrase()
