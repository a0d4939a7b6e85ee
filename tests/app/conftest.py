import pytest
from browsers import HARMLESS, browser
from serving import served

__all__ = ["browser"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def open_app(browser, server):
    """Opens a tab. Afterwards, checks that it logged nothing and asked for nothing but the app."""
    contexts, problems = [], []

    def opened(width=1366, height=768, at=server, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        contexts[-1].set_default_timeout(30_000)
        contexts[-1].on("console", lambda message: problems.append(message.text))
        contexts[-1].on("weberror", lambda error: problems.append(str(error.error)))
        own = (at.address, "data:", "blob:")
        contexts[-1].on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page = contexts[-1].new_page()
        page.goto(at.address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert [problem for problem in problems if not any(words in problem for words in HARMLESS)] == []
