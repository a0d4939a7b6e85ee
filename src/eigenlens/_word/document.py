"""A Word document's styles, and its paragraphs, captions and figures. Users' text only ever goes into runs."""

from __future__ import annotations

import datetime
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from eigenlens._text.languages import current_language
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import printable

# In millimetres, on A4.
_PAGE, _MARGIN = (210, 297), 25
TEXT_WIDTH = _PAGE[0] - 2 * _MARGIN
_LATIN = "Times New Roman"
# For text, for headings, and the language's tag. Word has these on Windows and on a Mac.
_EAST_ASIAN = {"zh-TW": ("PMingLiU", "Microsoft JhengHei", "zh-TW"), "zh": ("SimSun", "SimHei", "zh-CN")}
# Each style's size, whether it is bold, and the space before and after it, in points.
_STYLES = {
    "Normal": (11, False, 0, 8),
    "Title": (17, True, 0, 12),
    "Heading 1": (14, True, 16, 6),
    "Heading 2": (12, True, 12, 4),
    "Caption": (10, True, 12, 4),
    "Table Text": (9.5, False, 1.5, 1.5),
    "Table Note": (9, False, 3, 12),
}
_CAPTIONS = {"Table": "Table {number}. {title}", "Figure": "Figure {number}. {title}"}
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
# LibreOffice does not break a line at a Chinese comma between Latin words.
_IN_LATIN_LIST = re.compile("(?<=[!-~][、，])(?=[A-Za-z])")
_NUMBER = "\ue000"


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def as_text(words: object) -> str:
    """A number keeps its percent sign on its line."""
    return _IN_LATIN_LIST.sub(" ", _NOT_XML.sub("\ufffd", printable(words))).replace(" %", "\xa0%")


class Document:
    def __init__(self, title: object) -> None:
        self.word: Any = docx.Document()
        self._counts: Counter[str] = Counter()
        page = self.word.sections[0]
        page.page_width, page.page_height = map(Mm, _PAGE)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
        page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add_field(page.footer.paragraphs[0], "PAGE", "1")
        about, now = self.word.core_properties, datetime.datetime.now(datetime.UTC)
        about.title, about.author, about.comments, about.created, about.modified = as_text(title), "", "", now, now
        for name, look in _STYLES.items():
            self._set_style(name, *look)
        self.paragraph(title, "Title")

    def _set_style(self, name: str, size: float, bold: bool, before: float, after: float) -> None:
        styles = self.word.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's fonts follow its theme, which would override ours.
        for own in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            own.getparent().remove(own)
        text, heading, tag = _EAST_ASIAN.get(current_language(), _EAST_ASIAN["zh"])
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold, font.color.rgb = _LATIN, Pt(size), bold, RGBColor(0, 0, 0)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), heading if bold else text)
        style.element.rPr.append(element("lang", val="en-GB", eastAsia=tag))
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.15 if name == "Normal" else 1.0

    def paragraph(self, words: object, style: str = "Normal") -> Any:
        """The options that our sentences put between backticks are set in italics."""
        paragraph = self.word.add_paragraph(style=style)
        for at, part in enumerate(re.split(r"`([a-z_]+(?:=[^`]+)?)`", as_text(words))):
            paragraph.add_run(part).italic = bool(at % 2) or None
        return paragraph

    def caption(self, kind: str, title: Message) -> Any:
        """Numbered by a field, so that Word numbers it again in a thesis."""
        self._counts[kind] += 1
        before, _, after = as_text(Message(_CAPTIONS[kind], number=_NUMBER, title=title)).partition(_NUMBER)
        paragraph = self.paragraph(before, "Caption")
        _add_field(paragraph, f"SEQ {kind} \\* ARABIC", str(self._counts[kind]))
        paragraph.add_run(after)
        return paragraph

    def notes(self, notes: Sequence[object]) -> None:
        self.paragraph(sentences(*notes), "Table Note").paragraph_format.keep_together = True

    def figure(self, png: bytes, width: float, title: Message, remarks: Sequence[Message]) -> None:
        """`width` is in millimetres."""
        paragraph = self.word.add_paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        paragraph.paragraph_format.space_after = Pt(0)
        picture = paragraph.add_run().add_picture(io.BytesIO(png), Mm(width))
        picture._inline.docPr.set("descr", as_text(title))
        self.caption("Figure", title).paragraph_format.keep_with_next = True
        self.notes(remarks)


def _add_field(paragraph: Any, instruction: str, shown: str) -> None:
    code = element("instrText")
    code.text = instruction
    for part in (element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")):
        paragraph.add_run().element.append(part)
    paragraph.add_run(shown)
    paragraph.add_run().element.append(element("fldChar", fldCharType="end"))
