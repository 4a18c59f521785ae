"""How people ask who changed what, and when."""

from orchestration.objects.type_names import RACK
from orchestration.reports.kit.phrasing import Arguments, Phrasing, Situation
from orchestration.reports.kit.subjects import AROUND


def _if_the_log_can_tell(args: Arguments, situation: Situation) -> Arguments | None:
    if args.pop("of_a_set", False):
        # What is gone can no longer be tested for a role or a status.
        is_gone = args.get("action") == "delete" and situation.is_narrowed
        # An object records when it was created, which holds even where the log has been pruned or bypassed.
        is_recorded = args.get("action") == "create" and "since" in args and "user" not in args
        if is_gone or is_recorded or not situation.is_plural:
            return None
    # What is "added to" a rack or a site has more often been moved there.
    if args.get("action") in ("create", "delete") and situation.subject_type == RACK:
        return None
    replaces_an_exception = any(name.startswith("except_") and name in situation.earlier for name in args)
    together = {*args, *situation.earlier}
    contradicts_itself = any({name, f"except_{name}"} <= together for name in ("user", "action"))
    return None if replaces_an_exception or contradicts_itself else args


_CUES = (
    "changed|change|changes|changelog|history|modified|modify|edited|edit|edits|updated|update|updates|touched|touch|"
    "happened|activity|messed|did|done|audit trail"
)


CHANGES_PHRASING = Phrasing(
    title="changes to",
    words={
        "changes": "[all [of]|any] [recent] (changes|change log|changelog|change history|history|activity|"
        "audit log|audit trail|(changelog|change log) entries|change records|edits|modifications|<kind>)",
        "kind": "(deletions|deletes|removals) {action=delete}|(additions|creations) {action=create}",
        "changed": "changed|modified|updated|edited|altered|touched|(created|added) {action=create}|"
        "(deleted|removed) {action=delete}",
        "change": "change|modify|update|edit|touch|do|(create|add) {action=create}|(delete|remove) {action=delete}",
        "who": "who|which user|what user",
        "but": "[,] (<other_than>|not) ([made] by {except_user:user}|{except_user:user}|"
        "deletions {except_action=delete}|creations {except_action=create}|updates {except_action=update})",
        "part": "[,] ({past}|recently|lately|([made|done] by|attributed to) {user}|"
        "(on|to|for|of|at|in|with) {subject}|<anywhere> {anywhere=true})|<but>",
        "when": "([,] ({past}|recently|lately|by {user}))*",
    },
    frames=[
        "[were there|have there been|are there|got|<which>] <changes> "
        "[[that] (were|have been) (made|done|recorded)|happened|made|done|recorded|logged] <part>*",
        "({subject:object} <changes>|<changes> {subject:object}|<changes> {user}) <when>",
        "everything {user} <changed> <part>*",
        "{user} <changes> <part>*",
        "(last|latest|most recent|newest) ({last:integer} changes|change {last=1}|changes) <part>*",
        "<count> <changes> [(were|have been) (made|done|logged|recorded)|were there|made] <part>* {count=true}",
        "[<count>] <changes> <part>* (per|by) (user {group_by=user}|action {group_by=action}) <part>*",
        "(what|anything|(has|did|was) anything) [has|is|was|were|got|has been|been] (<changed>|happened|change) "
        "<part>*",
        "(what did {user} <change>|what (has|is) {user} (<changed>|been up to|done)|"
        "<which> changes (did|has) {user} (make|made)) <part>*",
        "(did {user} (<change> anything|make any changes)|has {user} <changed> anything) <part>*",
        "[<which>|any|were any] {subject} [were|was|have been|got|have] <changed> [by {user}] {past} [by {user}] "
        "{of_a_set=true}",
        "(<which>|any|were any) {subject} [were|was|have been|got|have] <changed> [by {user}] [recently|lately] "
        "{of_a_set=true}",
        "<count> {subject} (were|have been) (deleted|removed) {action=delete} {past} {of_a_set=true} {count=true}",
        "<who> [has] [last {last=1}] <changed> {subject:object} [last {last=1}|most recently {last=1}] <when>",
        "<who> [has] made (changes|a change|(last|latest|most recent) change {last=1}) <part>*",
        "(has|did) (anyone|anybody|someone|somebody) (<changed>|<change>|been working on|work on|worked on) "
        "({subject:object} <when>|(anything|something) <part>*)",
        "<who> [has] <changed> (what|anything) <part>*",
        "(was there|has there been|is there|could this be|was this) a [recent] change <part>*",
        "(what|anything|did anything) (changed|change|happened) [just|right] before [it|this|that|alert] "
        "{under_an_alert=true}",
        "(has|did) something (changed|change) <part>*",
        "(has|was|did) {subject:object} [been] (<changed>|change) <when>",
        "when (was|did) {subject:object} [last] (changed|modified|updated|edited|touched|change) [last] {last=1}",
        "(<who>|when was) [last {last=1}] (changed|modified|updated|edited|set) ({field:field_of_subject} "
        "(of|on|for) {subject:object}|{subject:object} {field:field_of_subject}|its {field:field_of_subject}) "
        "<when>",
        "when (was|did) {field:field_of_subject} (of|on) {subject:object} [last] (changed|change|updated)",
        "<who> [has] (set|marked|put|took|turned|flipped|changed|made) {subject:object} [to|as|into] "
        "{state:state_of_subject} <when>",
        "when (did {subject:object} (go|become|get (set|marked) [to|as])|"
        "(was {subject:object}|{subject:object} was) (set|marked) [to|as]) {state:state_of_subject}",
        "[what was] (previous|old|former) {field:field_of_subject} (of|on|for) {subject:object} {last=1}",
        "(<who> [has] (deleted|removed) {name:gone}|when was {name:gone} (deleted|removed)) {action=delete}",
        "(<who> [has] (added|created) {name:gone}|when was {name:gone} (added|created)) {action=create}",
        "(what happened to|<changes> (of|for|to)) {name:gone}",
    ],
    follow_ups=[
        "[which of those were|those|ones] ({past}|[by] {user}|<kind>|updates {action=update}|<but>)+",
        "how many {count=true}",
        "(per|by) (user {group_by=user}|action {group_by=action})",
    ],
    guesses={
        "what changed [on {named}] [{period}]": _CUES,
        "what changed by {user} [on {named}] [{period}]": _CUES,
        "changes to {set} [{period}]": _CUES,
        "what was deleted [{period}]": "deleted|removed|delete|deletions|remove",
        "what was created [{period}]": "created|added|new|add",
        "who set {named} to {adjective}": "who|when & set|marked|put|took|flipped|changed|went|go|made",
        "who deleted {gone}": "deleted|removed|delete|gone|happened",
    },
    in_help=True,
    examples=["what changed in the last 7 days?", "who changed {device}?"],
    follows_the_thread=True,
    takes_around=AROUND,
    finish=_if_the_log_can_tell,
)
