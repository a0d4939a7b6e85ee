"""Derives the catalogue for Taiwan from the Simplified one. `templates.py` runs it."""

import re
from pathlib import Path

import opencc
import polib

# Each line is a pattern of Simplified text, a tab, and what replaces it. The first that matches at a place is used.
GLOSSARY = Path(__file__).with_name("glossary_zh_TW.tsv")
HEADER = (
    "Traditional Chinese, derived from the Simplified catalogue by tests/templates.py. Change that, or the glossary."
)
# Here a row is a line of a file, titles and header included, which no count of observations describes.
OF_FILES, LINE = ("_sources/grid/", "_sources/formats/csv/"), "橫列"
NUMBERED_LINE = re.compile(r"(第 [^，。]*?\} )筆")


def glossary():
    lines = GLOSSARY.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def derived(simplified):
    terms, characters = glossary(), opencc.OpenCC("s2tw")
    pattern = re.compile("|".join(f"({term})" for term, _ in terms))
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.header, catalogue.metadata = HEADER, simplified.metadata | {"Language": "zh_TW"}
    for entry in simplified:
        # OpenCC sees only the text between the terms, since it would convert some of those a second time.
        pieces = pattern.split(entry.msgstr)
        text = "".join(
            terms[place - 1][1] if (place := at % (len(terms) + 1)) else characters.convert(piece)
            for at, piece in enumerate(pieces)
            if piece
        )
        text = NUMBERED_LINE.sub(rf"\1{LINE}", text)
        if all(name.startswith(OF_FILES) for name, _ in entry.occurrences):
            text = re.sub("筆資料|筆", LINE, text)
        catalogue.append(polib.POEntry(msgid=entry.msgid, msgstr=text))
    return catalogue
