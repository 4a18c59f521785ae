"""The type and colours that all pictures share."""

import unicodedata
from pathlib import Path

from PIL import ImageFont

# Pillow's own font has no accented letters.
FONT = Path(__file__).parent / "fonts" / "DejaVuSansCondensed.ttf"
PAPER, INK, FAINT, NO_COLOUR = "#f6f7f9", "#1f2933", "#6b7785", "8a96a3"

Rgb = tuple[int, ...]


def mixed(colour: Rgb, grey: int, share: float) -> Rgb:
    return tuple(round(part + (grey - part) * share) for part in colour)


def fitted(text: str, font: ImageFont.FreeTypeFont, width: int) -> str:
    """One line. A long name loses its middle, because its end is what tells it from its neighbours."""
    line = text = " ".join(unicodedata.normalize("NFC", text).split())
    kept = min(len(text) // 2, 60)
    while kept and font.getlength(line) > width:
        line = f"{text[:kept]}…{text[-kept:]}"
        kept -= 1
    return line
