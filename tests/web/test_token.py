import httpx
import pytest
from playwright.sync_api import expect

TOKEN = "s3cret+/="


@pytest.fixture(scope="module")
def url(serving, sample_model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTCAT_TOKEN", TOKEN)
        with serving(sample_model) as server:
            patch.undo()
            yield server.url
    assert TOKEN not in server.log


def ask(url, method="GET", **request):
    return httpx.request(method, url, trust_env=False, **request)


def test_beyond_loopback_it_does_not_start_without_one(textcat, sample_model):
    done = textcat("serve", "-m", sample_model, "--host=0.0.0.0", "--port=0", status=2)
    assert "set TEXTCAT_TOKEN" in done.stderr


@pytest.mark.parametrize(
    "path", ["/", "/page.js", "/model", "/metrics", "/openapi.json", "/nowhere"]
)
def test_only_the_health_check_is_open(url, path):
    assert ask(url + path).status_code == 401
    assert ask(url + "/health").status_code == 200


@pytest.mark.parametrize(
    ("header", "status"),
    [
        (f"Bearer {TOKEN}", 200),
        (f"bearer  {TOKEN}", 200),
        (f"Bearer {TOKEN[:-1]}", 401),
        (f"Basic {TOKEN}", 401),
        ("Bearer", 401),
        ("Bearer é", 401),
    ],
)
def test_a_program_sends_it_as_a_bearer_token(url, header, status):
    headers = {"authorization": header.encode()}
    assert ask(url + "/classify", "POST", json={"texts": []}, headers=headers).status_code == status


def test_a_browser_gets_in_by_the_link(url, page):
    assert page.goto(f"{url}/?token=é").status == 401
    page.goto(str(httpx.URL(url, params={"token": TOKEN})))
    page.fill("#text", "Wheat exports rose as the grain harvest ended.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict")).to_contain_text("wheat", timeout=15_000)

    [cookie] = page.context.cookies()
    assert cookie["httpOnly"] and cookie["sameSite"] == "Strict"
    assert ask(url, headers={"cookie": f"{cookie['name']}={cookie['value']}0"}).status_code == 401
