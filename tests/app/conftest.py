import pytest
from browsers import browser, watched_tabs
from serving import served

__all__ = ["browser"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def open_app(browser, server):
    """Opens a tab, which may ask for nothing but the app."""
    with watched_tabs(browser, 30_000) as new_tab:

        def opened(width=1366, height=768, at=server, **options):
            page = new_tab(lambda request: request.url.startswith(at.address), width, height, **options)
            page.goto(at.address)
            page.wait_for_selector("body[data-ready]")
            return page

        yield opened
