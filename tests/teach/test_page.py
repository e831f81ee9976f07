"""The whole job, in a browser."""

import json
import re

import openpyxl
from playwright.sync_api import expect

from textcat import Categorizer
from textcat.corpus.answers import read_answers

MARKUP = "<img src=x onerror=hacked=1></script><b>&amp;"


def press(page, *keys):
    """And wait for the next document."""
    shown = page.inner_text("#document-id")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#document-id")).not_to_have_text(shown)


def saved(inbox):
    return {one.text: one for one in read_answers(inbox.folder / "answers.jsonl").values()}


def test_from_a_pile_to_a_model_and_a_spreadsheet_by_keyboard(inbox, teach, page):
    inbox.answered(60)
    path = inbox.folder / "answers.jsonl"
    path.write_text(path.read_text().replace('["gifts"]', "[]"))
    server, keys = teach(), page.keyboard
    server.until(lambda status: not status["learning"] and status["curve"])
    page.goto(server.link)
    expect(page.locator("#basis")).to_contain_text("60 random questions")
    assert "token" not in page.url
    page.fill("#name", "Ann")
    page.focus("#filter")

    # Skip and undo; say none and undo; then tick by number, and by name.
    text = page.inner_text("#text")
    press(page, "ArrowRight")
    assert saved(inbox)[text].skipped
    press(page, "ArrowLeft")
    press(page, "0")
    assert saved(inbox)[text].labels == ()
    press(page, "Control+z")
    assert (page.inner_text("#text"), saved(inbox)[text].labels) == (text, None)
    keys.press("Escape")
    keys.press("1")
    keys.type("LOG")
    press(page, "Enter", "Enter")
    assert (saved(inbox)[text].labels, saved(inbox)[text].by) == (("billing", "login"), "Ann")

    # Change it among the past answers.
    keys.press("Alt+3")
    expect(page.locator("#rows li").first).to_contain_text(text)
    for key in ("ArrowDown", "Enter"):
        keys.press(key)
    expect(page.locator("#asked")).to_have_text("Answered by Ann")
    keys.press("0")
    expect(page.locator("#rows li").first).to_contain_text("no topic")

    # A search finds a document with its suggestion ticked and its evidence marked.
    keys.press("Alt+2")
    unanswered = next(it for it in reversed(inbox.truth) if inbox.truth[it] == "delivery")
    keys.type(f'"{unanswered}"')
    expect(page.locator("#rows li")).to_have_count(1)
    for key in ("ArrowDown", "Enter"):
        keys.press(key)
    expect(page.locator("#accept-text")).to_have_text("Save delivery")
    marked = set(page.locator("#text mark").all_inner_texts())
    assert marked & {"parcel", "courier", "tracking", "late", "address", "shipped"}
    keys.press("Enter")
    expect(page.locator("#rows .label")).to_have_text("delivery")

    # A new topic is offered the earlier answers that may need it.
    keys.press("Alt+4")
    page.click("#new-topic")
    keys.type("presents")
    keys.press("Tab")
    keys.type("a voucher, wrapping or a birthday ribbon")
    keys.press("Enter")
    expect(page.locator("#list-title")).to_contain_text("may need “presents”")
    expect(page.locator("#rows input").first).to_be_focused()
    offered = page.locator("#rows .open > span:first-child").all_inner_texts()[:12]
    assert {inbox.truth[it] for it in offered} == {"gifts"}
    for key in ("Space", "ArrowDown") * 12:
        keys.press(key)
    page.click("#bulk-add")
    expect(page.locator("#found")).to_have_text("Saved 12 answers.")

    keys.press("Alt+4")
    page.get_by_label("Rename: presents").click()
    page.fill("#topic-name", "gifts")
    keys.press("Enter")
    page.get_by_label("Merge: login").click()
    keys.type("billing")
    keys.press("Enter")
    expect(page.locator("#topic-rows bdi")).to_have_count(3)

    page.select_option("#precision", "0.8")
    with page.expect_download(timeout=120_000) as download:
        page.click("#xlsx")
    download.value.save_as(sheet := inbox.folder / "sheet.xlsx")
    header, *rows = openpyxl.load_workbook(sheet).active.values
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    people = {row["text"]: row["labels"] or "" for row in rows if row["decided_by"] == "person"}
    answers = {it: one.labels for it, one in saved(inbox).items() if one.labels is not None}
    assert people == {it: "; ".join(labels) for it, labels in answers.items()}
    trusted = [row for row in rows if (row["decided_by"], row["status"]) == ("model", "ok")]
    right = [
        row["labels"] == inbox.truth[row["text"]].replace("login", "billing") for row in trusted
    ]
    assert len(rows) == 400 and sum(right) > max(0.8 * len(right), 200)
    expect(page.locator("#share")).to_contain_text(re.compile(r"\d+% of the rest"))
    expect(page.locator("#model")).to_have_text("model.textcat has all of the answers.")
    assert Categorizer.load(inbox.folder / "model.textcat").labels == (
        "billing",
        "delivery",
        "gifts",
    )
    assert all(url.startswith(server.url) for url in page.requested)


def test_markup_stays_text_and_fits_a_phone(inbox, teach, page):
    rows = [{"id": MARKUP + str(n), "text": f"{MARKUP} {n} {'wide' * 60}"} for n in range(3)]
    (inbox.folder / "odd.jsonl").write_text("\n".join(map(json.dumps, rows)))
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(teach("odd.jsonl").link)
    expect(page.locator("#text")).to_contain_text(MARKUP)
    expect(page.locator("#accept")).to_be_disabled()
    page.fill("#filter", MARKUP)
    page.click("#options button")
    page.click("#dialog-ok")
    expect(page.locator("#accept")).to_be_in_viewport(ratio=1)
    page.click("#accept")
    expect(page.locator("#saved")).to_have_text(f"Saved: {MARKUP}")
    for tab, place in (("Teach", "#options"), ("Answers", "#rows"), ("Topics", "#topic-rows")):
        page.get_by_role("button", name=tab, exact=True).click()
        expect(page.locator(place)).to_contain_text(MARKUP)
        assert page.locator("nav").bounding_box()["height"] < 50
        assert page.locator("main img, main b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("window.hacked") is None


def test_with_the_server_gone_the_page_says_so_and_loses_nothing(inbox, teach, page):
    page.goto((server := teach()).link)
    expect(page.locator("#text")).not_to_be_empty()
    text = page.inner_text("#text")
    server.kill()
    for key in ("Escape", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#offline")).to_contain_text("cannot be reached")
    expect(page.locator("#saved")).to_contain_text("Not saved")
    again = teach(port=server.port)
    expect(page.locator("#offline")).to_contain_text("Open the new link")
    page.goto(again.link)
    expect(page.locator("#saved")).to_contain_text("1 answer that had been waiting")
    assert saved(inbox)[text].labels == ("delivery",)
    expect(page.locator("#offline")).to_be_hidden()
