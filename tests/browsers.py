"""The fixtures that open pages in Chromium."""

import shutil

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


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a page, or a model's report. Afterwards, checks that it logged nothing and asked for nothing."""
    contexts, problems = [], []

    def requested(request):
        if not request.url.startswith(("data:", "blob:")) and not request.is_navigation_request():
            problems.append(request.url)

    def opened(subject, width=1280, height=800, **options):
        path = el.report(subject, tmp_path / "report.html") if isinstance(subject, el.Model) else subject
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", requested)
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert [problem for problem in problems if not any(words in problem for words in HARMLESS)] == []
