import pytest
from playwright.sync_api import expect

expect.set_options(timeout=15_000)

WHEAT = "😀😀 Wheat exports rose as the grain harvest ended, and WHEAT prices fell."
DROP = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.html"));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def classify(page, text):
    page.fill("#text", text)
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#verdict")).to_be_visible()


def test_by_keyboard_alone(page, server):
    [answer] = server.client.post("/classify", json={"texts": [WHEAT], "explain": True}).json()
    page.goto(server.url)
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.insert_text(WHEAT)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict .label")).to_have_text(answer["labels"])
    expect(page.locator(".topic bdi")).to_have_text(
        [t.get("name", t["label"]) for t in answer["topics"]]
    )
    assert page.text_content("#passage") == WHEAT
    assert {"Wheat", "WHEAT"} <= set(page.locator("#passage mark.for").all_text_contents())

    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    second = answer["topics"][1]
    expect(page.locator("#picked")).to_have_text(second["label"])
    expect(page.locator("#for bdi")).to_have_text(
        [item["text"] for item in second["evidence"] if item["weight"] > 0]
    )
    assert all(url.startswith(server.url) for url in page.requested)


def test_bars_and_marks_are_to_scale_on_a_phone(page, server):
    [answer] = server.client.post("/classify", json={"texts": [WHEAT]}).json()
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(server.url)
    classify(page, WHEAT)
    drawn = page.locator(".bar").evaluate_all(
        """bars => bars.flatMap(bar => [["::before", "width"], ["::after", "left"]].map(
            ([part, size]) => parseFloat(getComputedStyle(bar, part)[size]) / bar.clientWidth))"""
    )
    values = [topic[name] for topic in answer["topics"] for name in ("score", "threshold")]
    assert drawn == pytest.approx(values, abs=0.02)
    classify(page, "wheat " + "x" * 300)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_asking_about_another_topic(page, server):
    page.goto(server.url)
    classify(page, WHEAT)
    facts = server.client.get("/model").json()
    labels = [facts["names"].get(label, label) for label in facts["labels"]]
    other = min(set(labels) - set(page.locator(".topic bdi").all_text_contents()))
    page.fill("#other", other)
    page.keyboard.press("Enter")
    expect(page.locator("#picked")).to_have_text(other)
    page.fill("#other", "weat")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did you mean 'wheat'?")


def test_files_dropped_and_chosen(page, server, sample):
    page.goto(server.url)
    page.evaluate(DROP, f"<p>{WHEAT}</p>")
    expect(page.locator("#verdict")).to_contain_text("wheat")
    expect(page.locator("#source")).to_have_text("dropped.html")

    stories = min(sample.glob("*.sgm"))
    page.set_input_files("#file", stories)
    second = server.client.post("/extract", files={"file": (stories.name, stories.read_bytes())})
    page.select_option("#parts", index=1)
    expect(page.locator("#source")).to_have_text(second.json()[1]["id"])
    assert page.text_content("#passage") == second.json()[1]["text"]

    page.set_input_files("#file", {"name": "a.pdf", "mimeType": "", "buffer": b"%PDF-1.4"})
    expect(page.locator("#verdict")).to_have_text("This file cannot be read")
    expect(page.locator("#results")).to_be_hidden()


@pytest.mark.parametrize(
    ("text", "reason"), [("", "It has no words."), ("zzyzx qwfp", "Needs review")]
)
def test_a_text_with_no_answer_says_why(page, server, text, reason):
    page.goto(server.url)
    classify(page, text)
    expect(page.locator("#reason")).to_contain_text(reason)


def test_markup_stays_text_and_a_stopped_server_is_reported(page, serving, odd):
    with serving(odd.model) as server:
        page.goto(server.url)
        text = f"alpha bravo delta {odd.markup}"
        classify(page, text)
        expect(page.locator("#verdict .label")).to_have_text([odd.labels[0]])
        assert set(page.locator(".topic bdi").all_text_contents()) == set(odd.labels)
        assert page.text_content("#passage") == text
        assert page.locator("main script, main img").count() == 0
        assert page.evaluate("window.hacked") is None

        classify(page, "حصاد قمح في مزرعة")
        expect(page.locator("#passage")).to_have_css("direction", "rtl")
        assert "قمح" in page.locator("#passage mark.for").all_text_contents()
    page.get_by_role("button", name="Classify").click()
    expect(page.get_by_role("alert")).to_contain_text("the server does not answer")
    expect(page.locator("#results")).to_be_hidden()


def test_a_file_that_was_read_in_part_needs_review(page, server):
    mail = f"Subject: news\n\n{WHEAT}\n-----BEGIN PGP MESSAGE-----\n".encode()
    page.goto(server.url)
    page.set_input_files("#file", {"name": "a.eml", "mimeType": "message/rfc822", "buffer": mail})
    expect(page.locator("#reason")).to_contain_text("Needs review: it is encrypted")
    expect(page.locator("#verdict")).to_contain_text("Suggested")
