"""The pages in a browser."""

import pytest

from tests.support import COMPLETE_CARD, COMPLETE_FINGERPRINT

LONG = [("name: example-agent", "name: " + "w" * 90), ("sudo]", "v" * 200 + "]")]


@pytest.mark.parametrize(
    "command", [["render"], ["render", COMPLETE_CARD], ["diff", COMPLETE_CARD]]
)
def test_a_page_loads_nothing_fits_a_phone_and_has_two_themes(cli, write_card, browser, command):
    html = cli(*command, write_card(*LONG), "--format", "html").stdout
    page = browser.new_page(viewport={"width": 375, "height": 667})
    requests = []
    page.route("**/*", lambda route: (requests.append(route.request.url), route.abort()))
    page.set_content(html)
    assert requests == []
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    def brightness(**media):
        page.emulate_media(**media)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness(color_scheme="light") > 200
    assert brightness(color_scheme="dark") < 50
    assert brightness(color_scheme="dark", media="print") > 200


@pytest.mark.parametrize(("width", "height"), [(375, 667), (1280, 720)])
def test_the_first_screen_has_the_fingerprint_and_every_layer(cli, browser, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_content(cli("render", COMPLETE_CARD, "--format", "html").stdout)
    for part in (
        page.get_by_text(COMPLETE_FINGERPRINT),
        page.get_by_role("link", name="Governance"),
    ):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= height
