"""The vocabulary that both planners write and the executor runs. Buttons store it, so changes must stay readable."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue


class _Node(BaseModel, extra="forbid"):
    pass


class Ref(_Node, frozen=True):
    """One NetBox object."""

    type: str  # dcim.device
    id: int
    label: str


class Name(_Node):
    """Words that `resolve` turns into a `Ref`. Without `type`, the filter's field gives it."""

    name: str
    type: str | None = None


class Column(_Node):
    """The values of one column of an earlier step's result, such as `site.id`."""

    step: str
    column: str = "id"
    at_least: int = Field(default=1, gt=0)  # only the values that this many of the step's objects have


Value = bool | int | float | str | Ref | Name | Column
Operator = Literal["is", "contains", "starts", "ends", "gt", "gte", "lt", "lte", "empty"]
COMPARISONS = ("gt", "gte", "lt", "lte")


class Filter(_Node):
    """`field` is NetBox's filter name without `_id` or a lookup. Values are alternatives; filters all apply."""

    field: str
    op: Operator = "is"
    values: list[Value] = []
    negate: bool = False
    inherited: bool = False  # taken from the thread, not typed


class Fetch(_Node):
    """Objects of one type. `show` matters when this step is the answer.

    list   the objects, in `order`; with `limit` too, a ranking that keeps ties
    one    a card for a single object, or its `fields` if any are given
    count  how many there are
    sum    the total or `average` of `fields`; with `group_by` instead, the `average` number of objects per group
    group  a figure for each value of `group_by`: the number of objects, or the total or `average` of one field
    share  how many of the objects of step `among` meet the filters
    all    whether all of them do
    """

    kind: Literal["fetch"] = "fetch"
    id: str = "answer"
    type: str
    filters: list[Filter] = []
    fields: list[str] = []  # paths such as `serial`, `site`, `custom_fields.owner`
    order: list[str] = []
    limit: int | None = Field(None, gt=0)
    show: Literal["list", "count", "group", "sum", "one", "share", "all"] = "list"
    group_by: str | None = None
    among: str | None = None  # an earlier fetch: the groups that take part if there is `group_by`, else the whole
    average: bool = False
    fewest: bool = False  # rank groups from the smallest

    @property
    def conditions(self) -> list[Filter]:
        """`filters`, and being in one of the groups that take part."""
        if self.group_by and self.among:
            field = "tag" if self.group_by == "tags" else self.group_by.replace("custom_fields.", "cf_")
            return [*self.filters, Filter(field=field, values=[Column(step=self.among)])]
        return self.filters


class Report(_Node):
    """A named piece of network knowledge, applied to the objects of the earlier fetch steps in `of`."""

    kind: Literal["report"] = "report"
    id: str = "answer"
    name: str
    of: list[str] = []
    args: dict[str, JsonValue] = {}


class Compute(_Node):
    """One SELECT over earlier results. `group` takes a label and a figure from each row."""

    kind: Literal["compute"] = "compute"
    id: str = "answer"
    sql: str
    tables: dict[str, str] = {}  # a table's name in `sql`, to the step that fills it
    show: Literal["list", "count", "group"] = "list"


class Call(_Node):
    """A read-only tool of a further MCP server."""

    kind: Literal["call"] = "call"
    id: str = "answer"
    tool: str
    arguments: dict[str, JsonValue] = {}


Step = Annotated[Fetch | Report | Compute | Call, Field(discriminator="kind")]


class Plan(_Node):
    """Steps in order of dependence. The last one is the answer."""

    steps: list[Step] = Field(min_length=1)
    offset: int = 0  # the first row to show
    fresh: bool = False  # bypass the cache
    by_model: bool = False

    @property
    def answer(self) -> Fetch | Report | Compute | Call:
        return self.steps[-1]


def fetch_ref(ref: Ref, step_id: str = "answer") -> Fetch:
    return Fetch(id=step_id, type=ref.type, filters=[Filter(field="id", values=[ref])], show="one")


def card_plan(ref: Ref) -> Plan:
    return Plan(steps=[fetch_ref(ref)])


def list_plan(object_type: str, *filters: Filter) -> Plan:
    return Plan(steps=[Fetch(type=object_type, filters=list(filters))])


def report_plan(name: str, /, *subjects: Ref, **args: JsonValue) -> Plan:
    fetches = [fetch_ref(ref, f"subject{index}") for index, ref in enumerate(subjects)]
    return Plan(steps=[*fetches, Report(name=name, of=[fetch.id for fetch in fetches], args=args)])


def inputs_of(step: Step) -> list[str]:
    """The ids of the steps that `step` uses."""
    if isinstance(step, Fetch):
        columns = [value.step for each in step.filters for value in each.values if isinstance(value, Column)]
        return [*columns, step.among] if step.among else columns
    if isinstance(step, Compute):
        return list(step.tables.values())
    return step.of if isinstance(step, Report) else []


def named_objects(step: Step) -> tuple[Ref, ...]:
    """The step's objects, if it names them and asks nothing else."""
    if not isinstance(step, Fetch) or len(step.conditions) != 1:
        return ()
    [only] = step.conditions
    refs = tuple(value for value in only.values if isinstance(value, Ref))
    is_naming = only.field == "id" and only.op == "is" and not only.negate
    return refs if is_naming and len(refs) == len(only.values) else ()


def needed_for(steps: Sequence[Step], answer: str) -> list[Step]:
    """The step `answer` and those that it rests on, in order."""
    wanted, kept = {answer}, []
    for step in reversed(steps):
        if step.id in wanted:
            wanted.update(inputs_of(step))
            kept.append(step)
    return kept[::-1]


def members(plan: Plan) -> Plan:
    """A plain list of the objects that a plan's closing fetch is about: what "those" means after its answer.

    For a share these are the objects that match, for `all` the exceptions, and for a ranking the leaders.
    """
    *earlier, step = plan.steps
    assert isinstance(step, Fetch)
    listing = Fetch(id=step.id, type=step.type, filters=step.conditions)
    if step.show in ("list", "one"):
        listing.order, listing.limit = step.order, step.limit
    elif step.show in ("share", "all"):
        [whole] = [each for each in earlier if each.id == step.among and isinstance(each, Fetch)]
        in_whole = [Filter(field="id", values=[Column(step=whole.id)])] if whole.limit else whole.filters
        listing.filters = [*in_whole, *step.filters]
        if step.show == "all" and len(step.filters) == 1:
            [condition] = step.filters
            listing.filters = [*in_whole, condition.model_copy(update={"negate": not condition.negate})]
        elif step.show == "all":
            # An exception fails any one of the conditions, which a list of filters cannot say.
            matching = listing.model_copy(update={"id": f"matching {step.id}"})
            earlier.append(matching)
            listing.filters = [*in_whole, Filter(field="id", values=[Column(step=matching.id)], negate=True)]
    return Plan(steps=needed_for([*earlier, listing], listing.id), by_model=plan.by_model)
