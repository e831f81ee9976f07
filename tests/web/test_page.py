import re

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
    expect(page.locator("#verdict .label bdi")).to_have_text(answer["labels"])
    expect(page.locator(".topic bdi")).to_have_text(
        [t.get("name", t["label"]) for t in answer["topics"]]
    )
    assert page.text_content("#passage") == WHEAT
    assert {"Wheat", "WHEAT"} <= set(page.locator("#passage mark.for").all_text_contents())

    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    second = answer["topics"][1]
    expect(page.locator("#picked-name")).to_have_text(second["label"])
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


@pytest.mark.parametrize("size", [(390, 800), (1366, 650)])
def test_asking_about_another_topic(page, server, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(server.url)
    classify(page, WHEAT)
    facts = server.client.get("/model").json()
    labels = [facts["names"].get(label, label) for label in facts["labels"]]
    other = min(set(labels) - set(page.locator(".topic bdi").all_text_contents()))
    page.fill("#other", other)
    page.keyboard.press("Enter")
    expect(page.locator("#picked-name")).to_have_text(other)
    expect(page.locator("#picked")).to_be_in_viewport()
    for unknown in ("zzyzx", "weat"):
        page.fill("#other", unknown)
        page.keyboard.press("Enter")
        alert = f"That did not work: the model has no topic “{unknown}”. Choose one below."
        expect(page.get_by_role("alert")).to_have_text(alert)
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(page.locator(".choice").first).to_be_in_viewport(ratio=1)
        assert set(page.locator(".choice").all_text_contents()) == set(labels)
    page.locator(".choice").first.click()
    expect(page.locator("#picked-name")).to_have_text("wheat")


def test_an_answer_is_never_taken_for_another_texts(page, server):
    page.goto(server.url)
    classify(page, WHEAT)
    page.fill("#text", "Crude oil prices rose.")
    expect(page.locator("#stale")).to_be_visible()
    page.fill("#other", "wheat")
    page.get_by_role("button", name="Explain").click()
    expect(page.locator("#passage")).to_have_text("Crude oil prices rose.")
    expect(page.locator("#stale")).to_be_hidden()


def test_no_file_loses_what_was_typed(page, server):
    page.goto(server.url)
    page.fill("#text", "my own words")
    for name, content, reason in [
        ("a.png", b"\x89PNG", "an image."),
        ("a.pdf", b"%PDF-1.4", "PDF"),
    ]:
        page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})
        expect(page.get_by_role("alert")).to_contain_text(f"{name} was not read")
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(page.locator("#text")).to_have_value("my own words")
    page.evaluate(DROP, f"<p>{WHEAT}</p>")
    expect(page.locator("#verdict")).to_contain_text("wheat")
    expect(page.locator("#source")).to_have_text("dropped.html")
    expect(page.locator("#text")).to_have_value(WHEAT)
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#text")).to_have_value("my own words")


def test_a_file_of_stories_is_listed_with_their_topics(page, server, sample):
    stories = min(sample.glob("*.sgm"))
    upload = {"file": (stories.name, stories.read_bytes())}
    found = server.client.post("/extract", files=upload).json()
    last = server.client.post("/classify/file?top=0", files=upload).json()[-1]
    page.goto(server.url)
    page.set_input_files("#file", stories)
    expect(page.locator("#file-size")).to_have_text(f"{len(found)} documents")
    expect(page.locator(".part").last).to_contain_text(found[-1]["text"].splitlines()[0])
    names = [topic.get("name", topic["label"]) for topic in last["topics"]]
    assert names
    expect(page.locator(".part-topics").last).to_contain_text(", ".join(names))

    page.locator(".part").nth(1).click()
    for _ in range(2):
        expect(page.locator("#source")).to_have_text(found[1]["id"])
        assert page.text_content("#passage") == found[1]["text"]
        expect(page.locator("#parts")).to_be_visible()
        page.get_by_role("button", name="Classify").click()


def test_a_long_text_stays_out_of_the_box_and_shows_late_evidence(page, server):
    page.goto(server.url)
    page.keyboard.insert_text("Net profit rose in the quarter.\n" * 10_000 + f"{WHEAT} " * 8)
    expect(page.locator("#opened")).to_contain_text("Pasted text 320,")
    expect(page.locator("#text")).to_have_value("")
    page.get_by_role("button", name="Classify").click()
    page.fill("#other", "wheat")
    page.keyboard.press("Enter")
    expect(page.locator("#picked-name")).to_have_text("wheat")
    expect(page.locator("#excerpted")).to_contain_text(re.compile("characters 3[12]"))
    assert "WHEAT" in page.locator("#passage mark.for").all_text_contents()


def test_a_slow_server_is_noticed_and_given_up_on(page, server):
    page.clock.install()
    page.goto(server.url)
    page.route("**/classify", lambda route: None)  # never answered
    page.fill("#text", WHEAT)
    for then in (page.locator("#cancel").click, lambda: page.clock.fast_forward(30_000)):
        expect(page.locator("#error")).to_be_empty()
        page.get_by_role("button", name="Classify").click()
        page.clock.fast_forward(1000)
        expect(page.locator("#waiting")).to_be_visible()
        then()
        expect(page.locator("#waiting")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("no answer in 30 seconds")
    expect(page.locator("#text")).to_have_value(WHEAT)


def test_an_unsure_topic_looks_unsure(page, server):
    page.goto(server.url)
    [answer] = server.client.post("/classify", json={"texts": [WHEAT], "highlight": True}).json()
    topics = [
        topic | {"score": score, "threshold": 0.5}
        for topic, score in zip(answer["topics"], (0.997, 0.57, 0.0002), strict=False)
    ]
    answer |= {"status": "ok", "topics": topics, "labels": [one["label"] for one in topics[:2]]}
    page.route("**/classify", lambda route: route.fulfill(json=[answer]))
    classify(page, WHEAT)
    expect(page.locator(".score")).to_have_text(["99.7%", "57.0%", "<0.1%"])
    remarks = ["assigned, very likely", "assigned, uncertain", "unlikely"]
    expect(page.locator(".badge")).to_have_text(remarks)
    expect(page.locator("#verdict .doubted small")).to_have_text(["57.0%"])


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
        expect(page.locator("#verdict .label bdi")).to_have_text([odd.labels[0]])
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
