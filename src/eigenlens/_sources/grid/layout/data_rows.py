"""A batch of the rows under a header, while whatever is not data is taken out of it."""

from __future__ import annotations

from dataclasses import dataclass

from eigenlens._errors import DataError, Fault
from eigenlens._sources.grid.cells.classify import Row, is_blank, padded, shown
from eigenlens._sources.grid.cells.errors import MOST_SKIPPED_ROWS
from eigenlens._sources.grid.layout.find_table import Layout, is_triangle
from eigenlens._sources.grid.layout.second_table import find_second_table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt
from eigenlens._text.wording import counted


@dataclass
class Body:
    rows: list[Row]
    lines: list[int]
    layout: Layout
    origin: str
    aligned: bool  # spaces part the cells
    notes: list[Note]

    def drop_footnotes(self, positions: list[int]) -> None:
        if not positions:
            return
        last = shown(" ".join(map(shown, self.rows[positions[-1]])))
        template = "Skipped {count:# row|# rows} below the table, down to {last:quoted}."
        self.notes.append(Note("footnotes", template, count=len(positions), last=last))
        self._keep(sorted(set(range(len(self.rows))) - set(positions)))

    def drop_summaries(self, start: int) -> None:
        template = (
            "{lines:Row|Rows} {lines:list} of {origin} {lines:sums|sum} up the others, and {lines:was|were} left out."
        )
        self.notes.append(Note("total_row", template, lines=self.lines[start:], origin=self.origin))
        self._keep(list(range(start)))

    def check_for_second_table(self) -> Fault | None:
        """One with the same columns is read on, with a doubt. It is then the likely cause of any unreadable cell."""
        second = find_second_table(self.rows, self.lines, self.layout.header[0] if self.layout.header else None)
        if second is None:
            return None
        title = shown(next(filter(str.strip, self.rows[second.start])))
        template = "{origin} has a second table from row {line}, which starts with {title:quoted}."
        found = Message(template, origin=self.origin, line=second.line, title=title)
        has_title = self.layout.first_row > len(self.layout.header)
        if second.has_other_columns or not (has_title and second.continues):
            advice, said = second.first_alone, Message("Read the first alone, or save each in a file of its own.")
        else:
            template = (
                "Sections with one header can be stacked, with their titles as a group; {alone:option} reads the"
                " first alone."
            )
            advice, said = {"sections": True}, Message(template, alone=second.first_alone)
        fault = Fault(f"{found}\n{said}", advice)
        if second.has_other_columns:
            raise fault.error()
        self.notes.append(
            doubt("second_table", advice, "{found} It is analysed with the first. {advice}", found=found, advice=said)
        )
        return fault

    def even_out(self) -> None:
        """Drop comments and repeats of the header, and bring the other rows to one length."""
        width, needed = self.layout.width, int(self.layout.positions[-1]) + 1
        header = [row[:needed] for row in self.layout.header]
        corners = {row[0] for row in header}
        repeats = {at for at, row in enumerate(self.rows) if row[0] in corners and row[:needed] in header}
        hashed = {at for at, row in enumerate(self.rows) if row[0].startswith("#")}
        are_labels = 2 * sum(len(self.rows[at]) >= needed for at in hashed) > len(self.rows)
        comments = set() if are_labels else {at for at in hashed if len(self.rows[at]) < needed}
        if repeats:
            template = "{origin} repeats its header further down, and the repeats were skipped."
            self.notes.append(Note("repeated_header", template, origin=self.origin))
        if repeats or comments:
            self._keep(sorted(set(range(len(self.rows))) - repeats - comments))
        short = [at for at, row in enumerate(self.rows) if len(row) < needed]
        short = [] if is_triangle(self.rows) else short
        if broken := sorted({*self._with_stray_cells(), *(short if self.aligned else ())}):
            raise self._uneven(broken)
        if short:
            template = (
                "{count:# row|# rows} of {origin} ended early, the first at row {first}; the missing cells count as"
                " gaps."
            )
            first = self.lines[short[0]]
            self.notes.append(Note("short_rows", template, count=len(short), origin=self.origin, first=first))
        self.rows = [padded(row, width) for row in self.rows]

    def _with_stray_cells(self) -> list[int]:
        width = self.layout.width
        unread = sorted(set(range(width)) - set(self.layout.positions.tolist()))

        def outside(row: Row) -> Row:
            return row[width:] + [row[at] for at in unread if at < len(row)]

        return [at for at, row in enumerate(self.rows) if (unread or len(row) > width) and not is_blank(outside(row))]

    def _uneven(self, broken: list[int]) -> DataError:
        few = len(broken) <= min(MOST_SKIPPED_ROWS, len(self.rows) // 3)
        if self.aligned:
            advice = "Write NA for a gap, and put quotes around text with spaces"
        else:
            advice = (
                "Correct the row"
                if few
                else (f"Correct the rows, or pass {option('separator')} or {option('header_row')}")
            )
        if few:
            advice += f", or leave out {counted(len(broken), 'such row')}"
        return DataError(
            f"{self.origin}, row {self.lines[broken[0]]} has {counted(len(self.rows[broken[0]]), 'cell')}, but the"
            f" table has {len(self.layout.names)} columns.\n{advice}.",
            options={"skip_rows": [int(self.lines[at]) for at in broken]} if few else {},
        )

    def _keep(self, positions: list[int]) -> None:
        self.rows, self.lines = [self.rows[at] for at in positions], [self.lines[at] for at in positions]
