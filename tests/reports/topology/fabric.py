"""Edits that add made-up devices and cables to the sample's empty site, Lisbon."""

from itertools import pairwise

from tests.reports.edited_sample import item

LEAF, SPINE, HOST = "ams-leaf-01", "ams-spine-01", "ams-esx-01"  # whose roles they take


def _nested(one):
    return {name: one[name] for name in ("id", "url", "display", "name", "device") if name in one}


def cabled(devices, links):
    """`devices` maps each new name to the sample's device that it is modelled on."""

    def edit(recording):
        site = item(recording, "dcim.site", "Lisbon")
        models = {name: item(recording, "dcim.device", name) for name in set(devices.values())}
        port_model = item(recording, "dcim.interface", "TenGigabitEthernet1/1/1", "mtl-sw-02")
        [cable] = [one for one in recording.objects["dcim.cable"] if one["id"] == port_model["cable"]["id"]]

        def add(kind, model, name, **fields):
            number = 10_000 + len(recording.objects[kind])
            url = model["url"].replace(f"/{model['id']}/", f"/{number}/")
            recording.objects[kind].append(model | {"id": number, "url": url, "name": name, "display": name} | fields)
            return recording.objects[kind][-1]

        added = {
            name: add("dcim.device", models[model], name, site=_nested(site), rack=None, location=None)
            for name, model in devices.items()
        }
        for filters in recording.matches.values():
            for name in filters.keys() & {"device_id", "parent_device_id"}:
                filters[name] |= {str(device["id"]): [] for device in added.values()}
        for ends in links:
            ports = [
                add("dcim.interface", port_model, f"to-{far}", device=_nested(added[near]), cable=_nested(cable))
                for near, far in (ends, ends[::-1])
            ]
            for port, far in (ports, ports[::-1]):
                port["link_peers"] = port["connected_endpoints"] = [_nested(far)]
                recording.matches["dcim.interface"]["occupied"]["true"].append(port["id"])

    return edit


def fabric(spines, leaves, hosts_per_pair):
    devices = {f"spine{n}": SPINE for n in range(spines)} | {f"leaf{n:02}": LEAF for n in range(leaves)}
    links = [(f"spine{spine}", f"leaf{leaf:02}") for spine in range(spines) for leaf in range(leaves)]
    for leaf in range(0, leaves, 2):
        for host in (f"host{leaf:02}-{n}" for n in range(hosts_per_pair)):
            devices[host] = HOST
            links += [(host, f"leaf{leaf:02}"), (host, f"leaf{leaf + 1:02}")]
    return cabled(devices, links)


def chain(length):
    names = [f"sw{n:02}" for n in range(length)]
    return cabled(dict.fromkeys(names, LEAF), list(pairwise(names)))
