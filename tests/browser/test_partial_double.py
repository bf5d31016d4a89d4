"""A player who lacks the chips for a double."""

import pytest
from playwright.sync_api import expect

from tests.support import find_seed_dealing


@pytest.mark.parametrize(("wager", "double_value"), [(1000, "+0.073"), (800, "+0.091")])
def test_a_double_for_less_is_priced_labelled_and_explained(serve, page, wager, double_value):
    server = serve("--seed", find_seed_dealing("7 T 3 9", "vegas-h17"))
    page.goto(f"{server.url}/play")
    page.get_by_label("Your name").fill("ada")
    page.get_by_label("vegas-h17").check()
    page.get_by_role("button", name="Sit down").click()
    expect(page.locator("#prompt")).to_contain_text("Place your wager")
    page.locator("#wager input").fill(str(wager))
    page.locator("#deal").click()
    values = page.locator("#odds .values b")
    expect(values).to_have_count(4)
    assert values.all_inner_texts()[:2] == ["+0.117", double_value]
    expect(page.locator("#odds .best")).to_contain_text("Hit")
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Double for less").click()

    page.goto(server.url + page.locator("#player-link").get_attribute("href"))
    for panel in ("#mistakes", "#mistake-groups"):
        expect(page.locator(panel)).to_contain_text(
            "Double for less: lacked the chips to double in full"
        )
    page.locator("#mistakes a").click()
    expect(page.locator("#decision")).to_contain_text("They lacked the chips to double in full.")
    expect(page.locator("#mobile-summary .grade")).to_have_text("✗ lacked the chips")
