import io

from PIL import Image

from bot.rack_picture import draw_elevation
from orchestration.reply import Elevation, Slot

RED = (255, 0, 0)


def picture(*slots, **rack):
    return Image.open(io.BytesIO(draw_elevation(Elevation(rack="R1", units=12, slots=slots, **rack))))


def device(label="sw01", position=1, faces=("front",), height=1):
    return Slot(label=label, position=position, height=height, faces=faces, colour="ff0000")


def red_quarters(image):
    spots = [(x, y) for x in range(0, image.width, 9) for y in range(0, image.height, 9)]
    return {
        ("top" if y < image.height / 2 else "bottom", "left" if x < image.width / 2 else "right")
        for x, y in spots
        if image.getpixel((x, y)) == RED
    }


def test_a_device_has_its_roles_colour_on_the_face_and_at_the_unit_where_it_is_mounted():
    assert red_quarters(picture(device())) == {("bottom", "left")}
    assert red_quarters(picture(device(position=12, faces=["rear", "front"]))) == {("top", "right")}


def test_a_rack_numbered_from_the_top_and_from_another_unit():
    assert red_quarters(picture(device(position=30), descending=True, starting_unit=30)) == {("top", "left")}


def test_a_reservation_is_drawn_and_does_not_hide_a_device_in_it():
    reservation = Slot(label="Damaged", position=1, height=2, faces=["front", "rear"], reserved=True)

    assert picture(reservation).tobytes() != picture().tobytes()
    assert red_quarters(picture(device(), reservation)) == {("bottom", "left")}


def test_accented_letters_are_drawn_as_themselves_however_they_were_typed():
    drawn = {name: picture(device(name)).tobytes() for name in ("ü", "u\u0308", "ã", "ł", "Ж")}

    assert drawn["ü"] == drawn["u\u0308"]
    assert len(set(drawn.values())) == 4


def test_long_names_that_differ_only_at_the_end_stay_different():
    assert picture(device("x" * 200 + "\n01")).tobytes() != picture(device("x" * 200 + "\n02")).tobytes()
