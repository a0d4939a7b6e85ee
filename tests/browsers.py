"""The fixtures that open pages in Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

import eigenlens as el

# Chromium's own remarks on drawing without a graphics card.
HARMLESS = ("GL Driver Message", "willReadFrequently")


@pytest.fixture(scope="module")
def browser(needs):
    needs(shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        software_3d = ["--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet + software_3d)


@contextmanager
def watched_tabs(browser, timeout):
    """Gives a function that opens a tab. Afterwards, checks that none logged anything or made a foreign request."""
    contexts, problems = [], []

    def new_tab(is_own, width, height, **options):
        contexts.append(context := browser.new_context(viewport={"width": width, "height": height}, **options))
        context.set_default_timeout(timeout)
        context.on("console", lambda message: problems.append(message.text))
        context.on("weberror", lambda error: problems.append(str(error.error)))

        def requested(request):
            if not request.url.startswith(("data:", "blob:")) and not is_own(request):
                problems.append(request.url)

        context.on("request", requested)
        return context.new_page()

    yield new_tab
    for context in contexts:
        context.close()
    assert [problem for problem in problems if not any(words in problem for words in HARMLESS)] == []


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a page, or a model's report, which may ask for nothing."""
    with watched_tabs(browser, 15_000) as new_tab:

        def opened(subject, width=1280, height=800, **options):
            path = el.report(subject, tmp_path / "report.html") if isinstance(subject, el.Model) else subject
            page = new_tab(lambda request: request.is_navigation_request(), width, height, **options)
            page.goto(path.as_uri())
            if options.get("java_script_enabled", True):
                page.wait_for_selector("body[data-ready]")
            return page

        yield opened
