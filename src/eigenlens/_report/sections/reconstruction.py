"""The section on what the components give back."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._core.backend import Array
from eigenlens._report.charts import components as charts
from eigenlens._report.data.images import packed_miniatures
from eigenlens._report.data.miniatures import miniatures
from eigenlens._report.html.elements import Figure, Paragraph, Part
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message
from eigenlens._views.images.compression import held_out_error, storage
from eigenlens._views.reconstruction import overall_recovery, rebuilt_units_remark, rebuilt_values_name, weights_remark
from eigenlens._views.shared.captions import captioned
from eigenlens._views.shared.units import basis_remark, steps_remark, values_name


def reconstruction(context: ReportContext) -> Iterator[Part]:
    fit, view, found = context.fit, context.explorer, context.recovery
    positions, errors = view.columns.positions, found.by_column(slice(1, None))
    _pack_recovery(context, errors.share[:, positions], errors.rmse[:, positions])
    yield from recovery(context)
    units = basis_remark(fit), rebuilt_units_remark(fit)
    remarks = weights_remark(context.model), *units, view.gaps_remark, view.columns.remark, view.rows.remark
    reading = Message("Move the slider to rebuild a column from more or fewer components.")
    yield Figure("rebuilt", captioned(Message("A column and its reconstruction"), *remarks), reading, panel="rebuilt")


def recovery(context: ReportContext) -> Iterator[Part]:
    fit, view = context.fit, context.explorer
    yield Paragraph(overall_recovery(fit, context.recovery, min(fit.kept, view.count), view.rows.sampled))


def compression(context: ReportContext) -> Iterator[Part]:
    model, fit, view, found = context.model, context.fit, context.explorer, context.recovery
    errors, small = found.overall(slice(1, None)), miniatures(view)
    _pack_recovery(context, errors.share, errors.rmse)
    context.data["pictures"] = packed_miniatures(small)
    yield from recovery(context)
    caption = captioned(Message("Images above their reconstructions"), steps_remark(fit), small.remark)
    reading = Message("Move the slider to rebuild a few of the images from more or fewer components.")
    yield Figure("gallery", caption, reading, panel="gallery")
    if (held_out := held_out_error(model)) is not None:
        yield Figure("held-out-error", held_out.caption, held_out.reading, charts.held_out_error(held_out))
    yield Paragraph(storage(model).message)


def _pack_recovery(context: ReportContext, shares: Array, rmse: Array) -> None:
    fit = context.fit
    context.data["recovery"] = {
        "shares": shares.round(5),
        "rmse": rmse.astype("f4"),
        "quantity": fit.quantity,
        "valuesName": rebuilt_values_name(fit),
        "preparedName": values_name(fit),
    }
