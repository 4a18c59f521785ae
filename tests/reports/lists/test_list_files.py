import pytest

from orchestration.errors import OverLimit, Refused
from orchestration.reports.lists.files import LARGEST_FILE, read_list_file

NAMES = ["ams-fw-01", "ams-fw-02", "chi-fw-01"]
TABLE = 'Hostname,Site,Note\nams-fw-01,Malmö,"old, noisy"\nams-fw-02,Malmö,\nchi-fw-01,Montréal,"two\nlines"\n'
SAVED = {
    "plain": "\n".join(NAMES).encode(),
    "one line": ", ".join(NAMES).encode(),
    "a heading": "\r".join(["Device name", *NAMES]).encode(),
    "a table": TABLE.encode(),
    "Excel's UTF-8": TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's semicolons": ("sep=;\n" + TABLE.replace(",", ";")).encode("cp1252"),
    "Excel's Unicode text": TABLE.replace(",", "\t").encode("utf-16"),
    "a title and empty rows": ("Devices,,\nExported 2026-01-05,,\n,,\n" + TABLE + ",,\n").encode(),
    "dates, figures and a total": "\n".join(
        ["Name,Bought,Watts", *(f"{name},0{n}/02/2024,{n}200.5" for n, name in enumerate(NAMES, 1)), "Total,,6601.5"]
    ).encode(),
    "no heading": TABLE.partition("\n")[2].encode(),
    "a heading in German": TABLE.replace("Hostname", "Gerät").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_list_is_the_same_however_it_was_saved(form):
    assert [column.items for column in read_list_file("list.csv", SAVED[form]).columns] == [NAMES]


def test_each_column_that_could_be_the_list_is_offered():
    file = read_list_file("list.csv", b"Name,IPv4,Rack\nzeus,10.0.0.1,R101\nhera,10.0.0.2,R101\n")

    assert {each.title: each.items for each in file.columns} == {
        "Name": ["zeus", "hera"],
        "IPv4": ["10.0.0.1", "10.0.0.2"],
    }


def test_an_alert_in_a_file_is_an_alert():
    file = read_list_file("alert.txt", b"[FIRING:1] InstanceDown\ninstance=10.0.0.1:9100\n")

    assert (file.columns, "10.0.0.1" in file.alert) == ([], True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no list"),
        (b"We met on Monday and talked about the plan for next year.", "no list"),
        (b"PK\x03\x04" + bytes(range(256)) * 4, "not text"),
        (b"sw-01\n" * 501, "501 items"),
        (b"sw-01\n" * 100_000, "100,000 lines"),
        (b"x" * (LARGEST_FILE + 1), "1 MB"),
    ],
    ids=["empty", "prose", "a workbook", "too many", "far too many", "too large"],
)
def test_a_file_that_is_no_list_is_refused_with_the_cause(content, cause):
    with pytest.raises((Refused, OverLimit), match=cause):
        read_list_file("list.csv", content)
