"""The grammar itself, and the ordinary words that several frames share."""

from orchestration.understand.patterns import Grammar

GRAMMAR = Grammar()
frame = GRAMMAR.frame

# The only words that may stand anywhere. Every other word is consumed by a frame that names it, or not at all.
COURTESIES = frozenset(
    "the|our|please|pls|plz|kindly|thanks|thank you|thx|ty|ta|cheers|many thanks|thanks a lot|thanks in advance|"
    "hi|hey|hello|hiya|yo|good morning|good afternoon|good evening|hi there|hey there|hi all|hi team|hey team|hi bot|"
    "hey bot|folks|mate|sorry|excuse me|um|hmm|btw|asap|quick question|quick one|quick q|quickly|real quick|exactly|"
    "currently|right now|at the moment|at present|atm|in netbox|according to netbox|on record|on file|for me|"
    "if possible|by any chance".split("|")
)
# Never a name by themselves, whatever an object is called: some site has the slug "no".
FUNCTION_WORDS = frozenset(
    "a an any all some no not non none and or but nor in at on of for from to by with without into out up down off "
    "over under about is are was were be am do does did has have had i me my we us you it its this that these those "
    "they them their there here what which who whose where when how why can could will would should may only just "
    "if so as per than then one ones each every both except ,".split()
)

GRAMMAR.name(
    be="is|are",
    do="do|does",
    which="which|what",
    have="have|has|have got|has got|got",
    show="show|list|display|give|get|find|fetch|tell|say|send|print|pull|pull up|bring up|look up|lookup|search|"
    "search for|"
    "check|confirm|provide|share|identify|remind|state|specify|advise|indicate|report|see|view|query|grab|dig "
    "out|dig up|"
    "list out|list down|enumerate|retrieve|produce|find out|let me (know|see|have)",
    could_you="(can|could|would|will) (you|u|ya|someone|somebody|anyone) [also|just|possibly|be able to]",
    ask="[<could_you>] [help [me] [to]] <show> [me|us] [with]|would you mind (checking|telling me|listing|showing me)"
    "|[i|we] [just|also] (need|want|would like|require|am trying|am looking) "
    "[to (know|see|check|find|find out|confirm|get)]"
    "|(can|could|may) (i|we) (see|get|have|know|check|grab)|(do you|do we|does anyone|anyone|anybody) know|any idea"
    "|[i am] looking for|i search|[i was] wondering|(what|which) (<be>|would be)",
    # Says only that the things are on record.
    exist="(do we|we) (have|own|operate|run)|(have we|we have|we) got|<be> there|there <be>|exist|exists|are existing"
    "|<be> (recorded|documented|registered|defined|configured|present|listed)",
    located="located|installed|deployed|hosted|mounted|racked|situated|housed|sitting|based|defined|configured|"
    "recorded|registered|present|placed",
    marked="(marked|flagged|recorded|listed|showing|shown|classified|classed) [as]|set to",
    anywhere="anywhere|everywhere|in total|in all|overall|altogether|all together|all up|globally|worldwide|company "
    "wide|across all sites|"
    "at all sites|in all sites|(in|across) [whole|entire] (estate|company|network|fleet)|in all of netbox",
    count="how many|[total|overall] (number|count|no|no ,|num|#) of|num|count [up]",
    free="free|available|avail|unused|spare|open|vacant|unallocated|unoccupied|remaining|left|still "
    "(free|available|open)",
    site_word="site|office|dc|datacenter|data center|data centre|datacentre|branch|campus|pop|location|facility",
    port="port|interface|intf|int|nic|switch port|switchport|outlet",
    only="only|just|(limit|restrict|narrow|filter) [it|that|this|them|those] [down] to|keep only|only "
    "(show|list|count)",
    other_than="except|except for|excluding|other than|apart from|aside from|besides|but not|leaving out|ignoring|"
    "not counting|not including|minus|excl",
    leave_out="<other_than>|exclude|skip|drop|ignore|hide|leave out|filter out|omit",
    linked="connected|plugged|plugged in|cabled|patched|wired|linked|attached|hooked up|uplinked",
    # Work that takes something out of service.
    work="reboot|restart|reload|patch|upgrade|replace|swap|unplug|pull|lose|shut|shut down|shut off|power off|"
    "power down|turn off|switch off|take down|take out|decommission|cut|power cycle|bounce",
    working="rebooting|restarting|reloading|patching|upgrading|replacing|swapping|unplugging|pulling|losing|"
    "shutting down|powering off|powering down|turning off|taking down|decommissioning",
    and_now="and|and also|also|and now|now|then|[and] (what|how) about|[and] same [thing|question|again|list] "
    "(for|but|with)",
    soon="tonight|today|tomorrow|now|later|this weekend|next week|[on] (monday|tuesday|wednesday|thursday|friday|"
    "saturday|sunday)",
)
