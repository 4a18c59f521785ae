"""The grammar itself, and the ordinary words that several frames share."""

from orchestration.understand.patterns import Grammar

GRAMMAR = Grammar()
frame = GRAMMAR.frame

# The only words that may stand anywhere. Every other word is consumed by a frame that names it, or not at all.
_COURTESIES = (
    "the|our|please|pls|plz|kindly|thanks|thank you|thx|ty|ta|cheers|many thanks|thanks a lot|thanks in advance|hi|hey|"
    "hello|hiya|yo|good morning|good afternoon|good evening|good day|hi there|hey there|hi all|hi team|hey team|hi bot|"
    "hey bot|folks|mate|sorry|excuse me|um|hmm|btw|asap|quick question|quick one|quick q|quickly|real quick|exactly|"
    "currently|presently|right now|rn|at the moment|at present|in netbox|from netbox|according to netbox|"
    "as per netbox|on record|on file|for me|if possible|by any chance"
)
COURTESIES = frozenset(_COURTESIES.split("|"))
# Never a name by themselves, whatever an object is called: some site has the slug "no".
FUNCTION_WORDS = frozenset(
    "a an any all some no not non none and or but nor in at on of for from to by with without into out up down off "
    "over under about is are was were be am do does did has have had i me my we us you it its this that these those "
    "they them their there here what which who whose where when how why can could will would should may only just if "
    "so as per than then one ones each every both except ,".split()
)

GRAMMAR.name(
    be="is|are",
    do="do|does",
    which="which|what|which all",
    have="have|has|have got|has got|got",
    show="show|list|display|give|get|find|fetch|tell|say|send|print|pull|pull up|bring up|look up|lookup|search|"
    "search for|check|verify|confirm|provide|supply|share|identify|suggest|remind|state|specify|advise|indicate|report|"
    "see|"
    "view|query|grab|dig out|dig up|list out|list down|enumerate|retrieve|produce|find out|let (me|us) (know|see|have)|"
    "(pass|shoot|flick|chuck|toss|drop|hit) (me|us)|(help|assist) [me] with|advise on",
    could_you="(can|could|would|will) [you|u|ya|someone|somebody|anyone] [also|just|possibly|be able to]|"
    "(any chance|reckon) you (can|could)|request you to",
    ask="[<could_you>] [help [me] [to]] <show> [me|us] [with]|would you mind (checking|telling me|listing|showing me)|"
    "[i|we] [just|also] (need|want|wanted|would like|require|am trying|am looking) [to (know|see|check|find|find out|"
    "confirm|verify|get)]|(can|could|may) (i|we) (see|get|have|know|check|grab)|(do you|do you happen to|"
    "would you happen to|do we|does anyone|anyone|anybody) know|any idea|anyone got|[i am] looking for|"
    "[a] csv (of|for)|i would be grateful for|i search|[i was] wondering|(what|which) (<be>|would be)",
    # Says only that the things are on record.
    exist="(do we|we|do you) [even] (have|own)|(have we|we have|we|do we) got|are we having|<be> there|there <be>|"
    "[even] (exist|exists)|are existing|<be> (recorded|documented|registered|defined|listed)",
    located="located|installed|deployed|hosted|mounted|racked|situated|housed|sitting|based|defined|configured|"
    "recorded|registered|present|placed|held|contained|provisioned|set up",
    present="located|hosted|situated|housed|sitting|based|defined|configured|recorded|registered|present|held|"
    "contained",
    expire="expire|expires|expiring|end|ends|ending|run out|runs out|running out|lapse|lapses",
    expired="expired|passed|ended|lapsed|ran out|run out",
    marked="(marked|flagged|recorded|listed|showing|shown|classified|classed) [as]|set to",
    anywhere="anywhere|everywhere|in total|in all|all told|overall|altogether|all together|all up|globally|worldwide|"
    "company wide|across all sites|at all sites|in all sites|(in|across) [whole|entire] (estate|company|network|fleet)|"
    "in all of netbox",
    count="[total] how many|[a] [total|overall] (number|count|quantity|tally|headcount|no|no ,|num|#) of|num|"
    "count [up]",
    free="free|available|avail|unused|spare|open|vacant|unallocated|unoccupied|remaining|left|"
    "still (free|available|open)",
    site_word="site|office|dc|datacenter|data center|data centre|datacentre|branch|campus|pop|location|facility",
    port="port|interface|intf|int|nic|switch port|switchport|outlet",
    only="only|just|(limit|restrict|narrow|filter) [it|that|this|them|those] [down] to|keep only|"
    "only (show|list|count)",
    other_than="except|except for|excluding|other than|apart from|aside from|besides|but not|leaving out|ignoring|"
    "not counting|not including|minus|excl",
    leave_out="<other_than>|exclude|skip|drop|ignore|hide|leave out|filter out|omit",
    most="most|highest|largest|biggest|greatest|max|maximum|latest",
    least="least|fewest|lowest|smallest|min|minimum|earliest",
    extreme="(<most> {order=-}|<least> {order=})",
    is_set="set|assigned|allocated|attached|associated|recorded|registered|configured|defined|filled in|filled|put in|"
    "populated|entered|listed|documented|specified",
    linked="connected|plugged|plugged in|cabled|patched|wired|linked|attached|hooked up",
    # Work that takes something out of service.
    work="reboot|restart|reload|patch|upgrade|replace|swap|unplug|pull|lose|shut|shut down|shut off|power off|"
    "power down|turn off|switch off|take down|take out|decommission|cut|power cycle|bounce",
    working="rebooting|restarting|reloading|patching|upgrading|replacing|swapping|unplugging|pulling|losing|"
    "shutting down|powering off|powering down|turning off|taking down|decommissioning",
    and_now="and|and also|also|and now|now|then|and then|[and|now] (what|how) (about|abt|bout)|wbu|"
    "[and|now] [do] same [thing|question|again|list] (for|but|with)",
    correction="no ,|[no ,] i (mean|meant)",
    soon="tonight|today|tomorrow|now|later|this weekend|next week|"
    "[on] (monday|tuesday|wednesday|thursday|friday|saturday|sunday)",
)
