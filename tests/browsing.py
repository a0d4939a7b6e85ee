"""What a reader does on a page, and what Plotly has then drawn."""

import io
import xml.etree.ElementTree as ET

import pandas as pd


def chart(page, name):
    """The figure, once it is in view and drawn."""
    figure = page.locator(f"#figure-{name}")
    figure.locator(".scrolls").first.scroll_into_view_if_needed()
    figure.locator(".main-svg").first.wait_for()
    return figure


def drawn(figure, expression):
    """An expression of the chart's `data` and `layout`."""
    return figure.locator(".plot").first.evaluate(f"({{data, layout}}) => {expression}")


def until(figure, condition):
    plot = figure.locator(".plot").first.element_handle()
    figure.page.wait_for_function(f"({{data, layout}}) => {condition}", arg=plot)


def find(page, label):
    page.get_by_label("Find a row").fill(label)
    page.keyboard.press("Enter")
    return page.locator("#row-card")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def saved(holder, kind):
    with holder.page.expect_download() as download:
        holder.get_by_role("button", name=f"as {kind}").click()
    return download.value.path().read_bytes()


def saved_table(holder, **options):
    return pd.read_csv(io.BytesIO(saved(holder, "CSV")), **options)


def saved_words(figure):
    """Of its SVG."""
    return " ".join(" ".join(ET.fromstring(saved(figure, "SVG")).itertext()).split())


def touch(page, *moments):
    """Each moment is the places of the fingers. They are lifted one at a time, as real ones are."""
    screen = page.context.new_cdp_session(page)
    for number, places in enumerate(moments):
        points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
        screen.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if number else "touchStart", "touchPoints": points}
        )
    for point in points:
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": [point]})


def scroll_through(page):
    for figure in page.locator("figure:has(.plot)").all():
        chart(page, figure.get_attribute("data-name"))
