"""Adds objects to the lab's large estate for a test, and removes them again."""

import secrets
from contextlib import contextmanager

import httpx2


class Builder:
    def __init__(self, client):
        self.client, self.made, self.tag = client, [], f"t{secrets.token_hex(4)}"

    def add(self, endpoint, *objects, **shared):
        response = self.client.post(f"{endpoint}/", json=[shared | one for one in objects])
        assert response.status_code == 201, response.text
        self.made.append((endpoint, ids := [one["id"] for one in response.json()]))
        return ids

    def named(self, endpoint, *names, **shared):
        return self.add(endpoint, *({"name": name} for name in names), **shared)

    def cable(self, a_type, a_ids, b_type, b_ids, **fields):
        ends = {
            f"{side}_terminations": [{"object_type": f"dcim.{kind}", "object_id": one} for one in ids]
            for side, kind, ids in (("a", a_type, a_ids), ("b", b_type, b_ids))
        }
        return self.add("dcim/cables", ends | fields)

    def remove(self):
        for endpoint, ids in reversed(self.made):
            self.client.request("DELETE", f"{endpoint}/", json=[{"id": one} for one in ids]).raise_for_status()


@contextmanager
def building(lab):
    headers = {"Authorization": f"Token {lab['LAB_TOKEN_WRITE']}"}
    root = f"{lab['LAB_LARGE_URL']}/api/"
    with httpx2.Client(base_url=root, headers=headers, timeout=120, trust_env=False) as client:
        builder = Builder(client)
        try:
            yield builder
        finally:
            builder.remove()
