"""A rack's elevation as a PNG, front and rear."""

import io

from PIL import Image, ImageColor, ImageDraw, ImageFont

from bot.drawing import FAINT, FONT, INK, NO_COLOUR, PAPER, fitted, mixed
from orchestration.reply import Elevation, Slot

_UNIT, _BAY, _RAIL, _MARGIN, _HEADER, _FRAME = 36, 470, 46, 44, 150, 14
_FACE = _BAY + 2 * _RAIL
_STEEL, _NUMBERS, _EMPTY, _RULE = "#2b3440", "#b6c0cc", "#ffffff", "#e4e8ed"
_RESERVED, _HATCH, _RESERVED_INK = "#fff4d6", "#f5dc9b", "#6b4e00"


def draw_elevation(elevation: Elevation) -> bytes:
    size = 2 * _FACE + 3 * _MARGIN, _HEADER + elevation.units * _UNIT + _FRAME + _MARGIN
    image = Image.new("RGB", size, PAPER)
    draw = ImageDraw.Draw(image)
    title = ImageFont.truetype(FONT, 36)
    draw.text((_MARGIN, 52), fitted(elevation.rack, title, size[0] - 2 * _MARGIN - 120), INK, title, "lm")
    draw.text((size[0] - _MARGIN, 52), f"{elevation.units}U", FAINT, title, "rm")
    for index, face in enumerate(("front", "rear")):
        left = _MARGIN + index * (_FACE + _MARGIN)
        draw.text((left + _FACE / 2, _HEADER - 36), face.upper(), FAINT, ImageFont.truetype(FONT, 20), "mm")
        _draw_rails(draw, elevation, left)
        image.paste(_bay(elevation, face), (left + _RAIL, _HEADER))
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


def _top(elevation: Elevation, position: float, height: float) -> int:
    """Pixels from the top of the bay to the top of something mounted at `position`."""
    offset = position - elevation.starting_unit
    return round(_UNIT * (offset if elevation.descending else elevation.units - offset - height))


def _draw_rails(draw: ImageDraw.ImageDraw, elevation: Elevation, left: int) -> None:
    draw.rounded_rectangle(
        (left, _HEADER - _FRAME, left + _FACE, _HEADER + elevation.units * _UNIT + _FRAME), 10, _STEEL
    )
    font = ImageFont.truetype(FONT, 21)
    for unit in range(elevation.starting_unit, elevation.starting_unit + elevation.units):
        middle = _HEADER + _top(elevation, unit, 1) + _UNIT / 2
        for centre in (left + _RAIL / 2, left + _FACE - _RAIL / 2):
            draw.text((centre, middle), str(unit), _NUMBERS, font, "mm")


def _bay(elevation: Elevation, face: str) -> Image.Image:
    """An image of its own, so that a device recorded past the rack's end is cut off there."""
    bay = Image.new("RGB", (_BAY, elevation.units * _UNIT), _EMPTY)
    draw = ImageDraw.Draw(bay)
    for line in range(_UNIT, bay.height, _UNIT):
        draw.line((0, line, _BAY, line), _RULE)
    # Devices go over reservations, since one may be mounted in reserved units.
    for slot in sorted(elevation.slots, key=lambda slot: not slot.reserved):
        if face in slot.faces:
            height, top = round(slot.height * _UNIT), _top(elevation, slot.position, slot.height)
            plate = _reservation(slot, height) if slot.reserved else _device(slot, height, facing=face == slot.faces[0])
            bay.paste(plate, (0, top))
    return bay


def _reservation(slot: Slot, height: int) -> Image.Image:
    plate = Image.new("RGB", (_BAY, height), _RESERVED)
    draw = ImageDraw.Draw(plate)
    for start in range(-height, _BAY, 22):
        draw.line((start, height, start + height, 0), _HATCH, 3)
    _caption(
        plate, slot.label if slot.label.lower().startswith("reserved") else f"Reserved: {slot.label}", _RESERVED_INK
    )
    return plate


def _device(slot: Slot, height: int, *, facing: bool) -> Image.Image:
    """The back of a full-depth device is a paler shade of its role's colour."""
    colour = ImageColor.getrgb(f"#{slot.colour or NO_COLOUR}")
    fill = colour if facing else mixed(colour, 255, 0.72)
    plate = Image.new("RGB", (_BAY, height), _EMPTY)
    ImageDraw.Draw(plate).rounded_rectangle((2, 1, _BAY - 3, height - 2), 5, fill, mixed(fill, 0, 0.2))
    brightness = 0.299 * fill[0] + 0.587 * fill[1] + 0.114 * fill[2]
    _caption(plate, slot.label, INK if brightness > 145 else "white")
    return plate


def _caption(plate: Image.Image, text: str, ink: str) -> None:
    font = ImageFont.truetype(FONT, 26 if plate.height >= _UNIT else 14)
    ImageDraw.Draw(plate).text((_BAY / 2, plate.height / 2), fitted(text, font, _BAY - 24), ink, font, "mm")
