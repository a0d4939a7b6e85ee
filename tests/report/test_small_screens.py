"""The pages under fingers, and where there is little room."""

import re

import numpy as np
import pandas as pd
import pytest
from browsing import centre, chart, drawn, find, touch, until
from playwright.sync_api import expect
from support import factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model

PHONE = {"width": 390, "height": 760, "has_touch": True, "is_mobile": True}
BOXES = "parts => parts.map((part) => part.getBoundingClientRect()).map((b) => [b.left, b.top, b.right, b.bottom])"


def boxes(locator):
    return np.array(locator.evaluate_all(BOXES))


def assert_labels_can_be_read(figure, count):
    labels = boxes(figure.locator(".annotation-text"))
    labels, (frame,) = labels[labels[:, 2] > labels[:, 0]], boxes(figure.locator(".scrolls"))
    assert len(labels) == count
    assert (labels[:, :2] >= frame[:2]).all()
    assert (labels[:, 2:] <= frame[2:]).all()
    shared = np.minimum(labels[:, None, 2:], labels[:, 2:]) - np.maximum(labels[:, None, :2], labels[:, :2])
    assert (shared > 2).all(axis=2).sum() == count  # each with itself


def test_a_pinch_zooms_where_the_fingers_are_and_picks_no_row(open_page, treasury):
    page = open_page(treasury, **PHONE)
    figure = chart(page, "scores-over-time")
    box = figure.locator(".nsewdrag").first.bounding_box()
    first, last = pd.to_datetime(drawn(figure, "layout.xaxis.range"), format="ISO8601")
    part = (pd.Timestamp("2022-03-15") - first) / (last - first)
    x, y = box["x"] + part * box["width"], box["y"] + box["height"] / 2
    touch(page, *([(x - apart, y), (x + apart, y)] for apart in (12, 20, 34, 48)))
    until(figure, "layout.xaxis.range[1] < '2022-06'")
    low, high = pd.to_datetime(drawn(figure, "layout.xaxis.range"), format="ISO8601")
    assert (high - low) / (last - first) == pytest.approx(1 / 4, rel=0.05)
    assert abs((low + part * (high - low) - pd.Timestamp("2022-03-15")).days) <= 2
    page.wait_for_timeout(400)  # in which a tap would have opened a card
    expect(page.locator("#side")).to_be_hidden()
    page.touchscreen.tap(*centre(chart(page, "scores").locator(".scatterlayer .point").first))
    expect(page.locator("#row-card")).to_be_visible()


def test_a_swipe_over_the_line_scrolls_and_a_sideways_drag_turns_it(open_page, tmp_path):
    page = open_page(el.tutorial(None, tmp_path / "lesson.html"), **PHONE)
    figure = chart(page, "squares")
    angle, (x, y) = figure.get_by_label("angle, in degrees"), centre(figure.locator(".nsewdrag").first)
    touch(page, *([(x + across, y - 60)] for across in (40, 10, -30, -60)))
    expect(angle).to_have_value(re.compile(r"^13[45]"))
    turned, before = angle.input_value(), page.evaluate("scrollY")
    touch(page, *([(x + 50, y - up)] for up in (0, 40, 120)))
    page.wait_for_function(f"scrollY > {before}")
    expect(angle).to_have_value(turned)


@pytest.mark.parametrize(("screen", "card"), [(PHONE, False), ({"width": 1024}, True), ({}, False)])
def test_arrows_leave_the_points_their_room(open_page, screen, card):
    page = open_page(demo_model("wine")[0], **screen)
    if card:
        find(page, "7")
        page.wait_for_timeout(300)  # for the charts to follow their new width
    figure = chart(page, "scores")
    before = np.ptp(boxes(figure.locator(".scatterlayer .point"))[:, 0])
    figure.get_by_role("button", name="Arrows").click()
    until(figure, "layout.annotations.length")
    assert np.ptp(boxes(figure.locator(".scatterlayer .point"))[:, 0]) > 0.8 * before
    assert_labels_can_be_read(figure, 13)
    assert_labels_can_be_read(chart(page, "correlation-circle"), 13)


def test_long_names_keep_the_differences_in_the_panel(open_page):
    names = [f"concentration_of_dissolved_organic_carbon_{number}" for number in range(4)]
    page = open_page(el.fit(pd.DataFrame(factor_data(40, 4), columns=names), 2, groups=["x", "y"] * 20))
    page.get_by_label("Select", exact=True).select_option(index=2)
    expect(page.get_by_role("columnheader", name="Difference, in SD")).to_be_in_viewport(ratio=1)


def test_what_is_hidden_to_the_right_is_announced(open_page, treasury):
    for screen, hidden in ((PHONE, True), ({}, False)):
        figure = chart(open_page(treasury, **screen), "equation-decomposition")
        assert figure.locator(".scrolls").evaluate("frame => frame.scrollWidth > frame.clientWidth") == hidden
        expect(figure.get_by_text("Scroll sideways")).to_be_visible(visible=hidden)
