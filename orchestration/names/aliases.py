"""A team's own words for its objects, from the file that NETBOX_BOT_ALIASES names. docs/names.md has the format."""

import configparser
import csv
from dataclasses import dataclass
from pathlib import Path

from orchestration.errors import SettingsError
from orchestration.names.index import CATEGORIES, THINGS
from orchestration.names.spellings import squeezed
from orchestration.objects.type_names import DEVICE_TYPE, ROLE, VM
from orchestration.settings import variable
from orchestration.text.wording import listed, shortened

_LARGEST_FILE = 1_000_000
_SECTIONS = {
    **{name.partition(".")[2]: name for name in (*CATEGORIES, *THINGS)},
    "role": ROLE,
    "ipamrole": "ipam.role",
    "model": DEVICE_TYPE,
    "vm": VM,
}
_PLAIN_QUOTES = str.maketrans("“”„", '"""')


@dataclass(frozen=True)
class Alias:
    word: str
    type: str
    names: tuple[str, ...]  # as NetBox has them


class Aliases:
    def __init__(self, aliases: tuple[Alias, ...] = ()) -> None:
        self.all = aliases
        self._by_word = {(alias.type, squeezed(alias.word)): alias.names for alias in aliases}

    def names_for(self, text: str, object_type: str) -> tuple[str, ...]:
        return self._by_word.get((object_type, squeezed(text)), ()) if self.all else ()


def read_aliases(path: Path | None) -> Aliases:
    """Raises `SettingsError`."""
    if path is None:
        return Aliases()
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError("It is larger than 1 MB.")
        return Aliases(_parsed(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"{variable('aliases')}: cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{variable('aliases')}: {path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, csv.Error) as error:
        raise SettingsError(f"{variable('aliases')}: {path}: {error}") from error


def _parsed(text: str) -> tuple[Alias, ...]:
    parser, found = _sections(text), dict[tuple[str, str], Alias]()
    for section in parser.sections():
        object_type = _SECTIONS.get(squeezed(section)) or _SECTIONS.get(squeezed(section).removesuffix("s"))
        if not object_type:
            known = listed(sorted(_SECTIONS), "or", most=len(_SECTIONS))
            raise ValueError(f"[{shortened(section, 40)}] is no type that takes aliases. Use {known}.")
        for words, names in parser.items(section):
            if not (_items(words) and _items(names)):
                raise ValueError(f"“{words}” under [{section}] needs a word before the = and a name after it.")
            for word in _items(words):
                alias = Alias(word, object_type, _items(names))
                if found.setdefault((object_type, squeezed(word)), alias).names != alias.names:
                    raise ValueError(f"“{word}” is given twice under [{section}]. Keep one.")
    return tuple(found.values())


def _sections(text: str) -> configparser.ConfigParser:
    # An indented line would otherwise continue the one above.
    lines = [line.strip() for line in text.translate(_PLAIN_QUOTES).splitlines()]
    parser = configparser.ConfigParser(
        delimiters=("=",), inline_comment_prefixes=("# ",), interpolation=None, default_section=""
    )
    try:
        parser.read_file(lines)
    except configparser.MissingSectionHeaderError as error:
        raise ValueError(f"Line {error.lineno} needs a type above it, such as [site].") from error
    except configparser.ParsingError as error:
        raise ValueError(f"Line {error.errors[0][0]} cannot be read. Write it as: word = name, name") from error
    except configparser.DuplicateOptionError as error:
        raise ValueError(f"Line {error.lineno} repeats “{error.option}”. Keep one.") from error
    except configparser.DuplicateSectionError as error:
        raise ValueError(f"Line {error.lineno} repeats [{error.section}]. Put its words together.") from error
    return parser


def _items(text: str) -> tuple[str, ...]:
    """Split at commas, except within double quotes."""
    return tuple(item.strip() for item in next(csv.reader([text], skipinitialspace=True)) if squeezed(item))
