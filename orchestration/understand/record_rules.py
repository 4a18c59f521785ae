"""Questions about an object's records: contacts, summaries, audits and rack pictures."""

from dataclasses import replace

from orchestration.objects.type_names import ADDRESS, DEVICE, SITE
from orchestration.steps import Plan, Report, fetch_ref, report_plan
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.report_rules import report_on, subject_of, take_nouns
from orchestration.understand.spans import Sentence

_SUMMARISED = (SITE, "dcim.rack", "tenancy.tenant")


async def contacts(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    details = [span for span in sentence if {"phone", "email"} & set(span.fields)]
    if not (sentence.has("contact") or details) or sentence.has("not", "except", "count"):
        return None
    has_owner = any(span.recalled or any("contact" not in entry.type for entry in span.names) for span in sentence)
    about_contacts = any(span.names or (span.type == "tenancy.contact" and span.plural) for span in sentence)
    if not has_owner and (about_contacts or not reader.focus.subjects):
        return None
    roles = sentence.take_if(lambda span: any(entry.type == "tenancy.contactrole" for entry in span.entries))
    sentence.take_if(lambda span: span in details or span.has("contact"))
    wanted = {name for span in details for name in span.fields} & {"phone", "email"}
    role = next((entry.ref.label for span in roles for entry in span.entries), None)
    if len(roles) > 1 or any(span.others for span in roles):
        return None
    sentence.take("lands", "how")
    if sentence.names_a(SITE):
        sentence.take_if(lambda span: span.key == "site")
    subject = await subject_of(reader, sentence, "contacts")
    return report_on("contacts", subject, role=role, detail=wanted.pop() if len(wanted) == 1 else None)


async def summary(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    if sentence.take("compare"):
        sentence.take_if(lambda span: span.key in ("with", "to"))
        sites = [member for span in sentence.leftovers() for member in (span, *span.others)]
        if len(sites) != 2 or not all(span.is_a(SITE) for span in sites):
            return None
        refs = [(await reader.read(Sentence([replace(site, others=[])]), want=[SITE])).named[0] for site in sites]
        return report_plan("summary", *refs)
    if not sentence.take("summary") or sentence.has("by"):
        return None
    if sentence.leftovers() and not sentence.names_a(*_SUMMARISED):
        return None
    return _single("summary", await subject_of(reader, sentence, "summary"))


async def elevation(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    of_power = sentence.has("power", "used") and sentence[0].key != "draw"  # "power draw", but "draw rack A01"
    if of_power or not sentence.take("elevation"):
        return None
    return _single("elevation", await subject_of(reader, sentence, "elevation"))


def _single(name: str, subject: Phrase) -> Plan | None:
    if len(subject.named) != 1:
        return None
    return Plan(steps=[fetch_ref(subject.named[0], "subject"), Report(name=name, of=["subject"])])


async def audit(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    nouns = [span.type for span in sentence if span.type and not span.cue]
    outside = sentence.has("not") and nouns == [ADDRESS, "ipam.prefix"] and not any(span.names for span in sentence)
    if sentence.take("duplicate"):
        of_names = sentence.take_if(lambda span: "name" in span.fields)
        if not (take_nouns(sentence, ADDRESS) or of_names):
            return None
        take_nouns(sentence, DEVICE if of_names else ADDRESS)
        check = "duplicate_names" if of_names else "duplicate_addresses"
    elif outside or (sentence.has("orphan") and ADDRESS in nouns):
        sentence.take("not", "orphan")
        sentence.take_if(lambda span: span.type in (ADDRESS, "ipam.prefix") or span.key in ("parent", "covered"))
        check = "addresses_outside_prefixes"
    elif sentence.take("audit") and not sentence.has("count"):
        check = None
    else:
        return None
    sentence.take("count")
    subject = await subject_of(reader, sentence, "audit") if sentence.leftovers() else None
    return report_on("audit", subject, check=check)
