"""The report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.endpoint import calls, in_order, says

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '</dd><img src="x.png" onerror="document.title=1"><script>document.title=1</script>'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser):
    def open_report(ran):
        page, fetched = browser.new_page(viewport={"width": 1000, "height": 800}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((ran.folder / "report.html").as_uri())
        assert fetched == [page.url]
        return page

    return open_report


def test_plots_come_first_and_then_each_failure_with_its_rows(evaluate, sloppy, dataset, opened):
    ran = evaluate(sloppy, "--subset", "ebench")
    page = opened(ran)
    failures = page.locator("details.failures")
    assert page.locator("figure").last.bounding_box()["y"] < failures.bounding_box()["y"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 1000
    failures.locator("> summary").click()
    attempts = page.locator("details.attempt")
    assert attempts.count() == ran.scores["ebench"]["statuses"]["fail"] == 3
    attempts.first.locator("> summary").click()
    case, shown = dataset.cases("ebench")[0], attempts.first.inner_text()
    assert case.request in shown and case.reference[0].calls[0].name in shown
    assert "missing" in attempts.first.locator(".faults").inner_text()


def test_a_models_text_stays_text(evaluate, opened):
    page = opened(evaluate(in_order(calls((MARKUP, {MARKUP: MARKUP})), says(MARKUP)), "--limit", 1))
    assert page.locator("img, script").count() == 0
    assert page.title() != "1" and MARKUP in page.locator("body").text_content()
