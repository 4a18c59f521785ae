"""A model that says what a test tells it to, behind the real client."""

import json

from aiohttp import web

from benchmarks.model_standin import completion

DEVICE, VM = "dcim.device", "virtualization.virtualmachine"
# The grammar has no hope with this, so it always goes to the model.
HARD = "zorble frumiously"


def where(field, *values, **options):
    return {"field": field, "values": list(values), **options}


def column(step, name="id"):
    return {"step": step, "column": name}


def fetch(step_id, object_type, *filters, **options):
    return {"id": step_id, "type": object_type, "filters": list(filters), **options}


def sql(text, **options):
    return {"id": "computed", "sql": text, **options}


def report(name, *of, **args):
    return {"id": "r", "report": name, "of": list(of), "args": [{"name": k, "value": v} for k, v in args.items()]}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def run(*steps, **options):
    return call("run", steps=list(steps), **options)


def names(reply):
    return sorted(row.object.label for row in reply.rows)


def button(reply, label):
    return reply.button(next(action for action in reply.actions if action.label == label))


class ScriptedModel:
    """A reply is a `call`, `{"content": ...}`, or a handler of its own. With none left, it declines."""

    def __init__(self):
        self.replies = []
        self.requests = []
        self.embedded = []
        self.topics = []  # each a tuple of words; texts that share a topic are close

    def will(self, *replies):
        self.replies += replies

    @property
    def last_told(self):
        return self.requests[-1]["messages"][-1]["content"]

    @property
    def instructions(self):
        return self.requests[-1]["messages"][0]["content"]

    @property
    def context(self):
        return json.loads(self.requests[-1]["messages"][1]["content"].splitlines()[0].removeprefix("Context: "))

    async def chat(self, request):
        self.requests.append(await request.json())
        reply = self.replies.pop(0) if self.replies else call("decline", why="cannot")
        if callable(reply):
            return await reply(request)
        return web.json_response(
            completion(reply, self.requests[-1]) | {"usage": {"prompt_tokens": 1000, "completion_tokens": 100}}
        )

    async def embeddings(self, request):
        if not self.topics:
            raise web.HTTPNotFound
        texts = (await request.json())["input"]
        self.embedded += texts
        vectors = [[float(any(word in text.lower() for word in topic)) for topic in self.topics] for text in texts]
        return web.json_response({"data": [{"index": i, "embedding": each} for i, each in enumerate(vectors)]})
