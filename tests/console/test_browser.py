"""A duty officer's day, in real Chromium."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.broker import address, until

HOSTILE = "<img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>"
NIGHT = datetime.now(UTC) - timedelta(days=4)
expect.set_options(timeout=90_000)


def report(id_, hours, source, text, **more):
    time = (NIGHT + timedelta(hours=hours)).isoformat()
    fields = {"id": id_, "time": time, "source": source, "text": text, "incident": "storm"}
    return {"type": "document", **fields, **more}


def decision(episode, action, target):
    fields = {"commander": "ops", "episode": episode, "action": action, "target": target}
    return {"type": "action", "time": NIGHT.isoformat(), **fields}


ESTIMATE = "Up to 900 people are feared dead in Palo after the storm surge, a police chief said."
HANDOVER = [
    report("guiuan", 0, "Field team", "Guiuan is devastated, and 80 people are dead in Guiuan."),
    *(decision(town, step, town) for town in ("Baybay", "Dulag") for step in ("survey", "airlift")),
    decision("Ormoc", "survey", "Ormoc"),
    *(report(f"outlet-{n}", 90, f"Outlet {n}", ESTIMATE) for n in range(5)),
    report("hospital", 91, "City hospital", "The hospital says 30 people were killed in Ormoc."),
    report("mayor", 92, "Mayor", "The mayor says 120 people were killed in Ormoc."),
    report(
        "board",
        93,
        HOSTILE,
        f"4,000 people are dead in Tacloban. {HOSTILE}",
        title=HOSTILE,
        url="javascript:document.title='owned'",
    ),
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Any script error, breach of the content policy or outside request fails the test."""
    context, faults = browser.new_context(), []
    page = context.new_page()
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    page.on("dialog", lambda question: question.accept())
    yield page
    context.close()
    assert faults == []


def panel(page, name):
    return page.get_by_role("region", name=name)


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def visit(page, name):
    page.get_by_role("link", name=name, exact=True).click()


@pytest.mark.parametrize("log", ["embedded", "kafka"])
def test_the_day(page, serve, request, log):
    if log == "kafka":
        request.getfixturevalue("workers")()
    console = serve(*(address(request.getfixturevalue("kafka")) if log == "kafka" else ()))
    page.goto(console.url)
    expect(panel(page, "Next steps")).to_contain_text("No past decisions")
    console.feed(*HANDOVER)

    # Handover: what changed, what is unread, what is disputed and who has gone silent.
    changed = panel(page, "Changed since I last looked")
    expect(changed).to_contain_text("4,000 dead in Tacloban")
    expect(panel(page, "What to read")).to_contain_text("Tacloban")
    press(changed, "Mark as seen")
    expect(changed).to_contain_text("Nothing has changed")
    visit(page, "Situation")
    expect(panel(page, "Disputed or silent")).to_contain_text("Ormoc")
    expect(panel(page, "Disputed or silent")).to_contain_text("Guiuan")
    expect(page.locator("svg.map .land")).to_be_visible()

    # Five outlets repeat one estimate: one origin, and not confirmed.
    press(page.get_by_role("row", name="Palo"), "~900")
    expect(page.get_by_role("dialog").locator("li.statement", has_text="900")).to_have_count(1)
    page.keyboard.press("Escape")

    # Hostile text stays text. Then the wrong claim is struck out, and its advice withdrawn.
    press(page.get_by_role("row", name="Tacloban"), "4,000")
    press(page.get_by_role("dialog"), "Open report")
    expect(page.locator("dialog .text")).to_contain_text(HOSTILE)
    expect(page.locator("dialog img, dialog script, dialog a")).to_have_count(0)
    page.keyboard.press("Escape")
    press(page.get_by_role("dialog"), "Strike out")
    expect(page.get_by_role("dialog")).to_contain_text("struck out")
    page.keyboard.press("Escape")
    expect(page.get_by_role("row", name="Tacloban")).to_have_count(0)
    visit(page, "Now")
    expect(panel(page, "Alerts")).to_contain_text("advice withdrawn")
    press(panel(page, "Alerts"), "Snooze")
    expect(panel(page, "Alerts")).not_to_contain_text("advice withdrawn")

    # Advice, with its precedents, logged in one keystroke.
    steps = panel(page, "Next steps")
    expect(steps.locator(".step.first")).to_contain_text("airlift → Ormoc")
    expect(steps.locator(".step.first")).to_contain_text("As in")
    steps.get_by_role("button", name="Log this").first.press("Enter")
    expect(steps).to_contain_text("So far survey → airlift")

    # Grave news gets through the snooze.
    press(page, "Add report")
    page.get_by_label("Text").fill("At least 2,200 people were killed in Tanauan.")
    page.get_by_label("Source").fill("Provincial police")
    page.get_by_label("Incident").fill("storm")
    press(page.get_by_role("dialog"), "Add")
    expect(panel(page, "Alerts")).to_contain_text("2,200")

    # The evening report: cited figures, and what was known earlier.
    visit(page, "Ask")
    page.get_by_label("Question").fill("How many people died in Ormoc?")
    page.get_by_label("As known at").fill(f"{NIGHT + timedelta(hours=91.5):%Y-%m-%dT%H:%M}")
    page.get_by_label("Question").press("Enter")
    expect(panel(page, "Answer")).to_contain_text("30 dead in Ormoc")
    expect(panel(page, "Answer")).not_to_contain_text("mayor")
    visit(page, "Model")
    expect(page.locator("svg.graph")).to_contain_text("airlift")
    expect(panel(page, "Styles")).to_contain_text("ops")
    press(page, "Briefing")
    with page.expect_download() as download:
        press(page.get_by_role("dialog"), "Markdown")
    briefing = download.value.path().read_text()
    assert "2,200" in briefing
    assert "Provincial police" in briefing
    assert page.title() == "pds-stream"


def test_the_replay_plays_pauses_and_goes_back_on_a_phone(page, serve):
    console = serve("haiyan", "--until", "2013-11-11")
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(console.url)
    expect(page.locator("#notice")).to_contain_text("reconstruction")
    until(lambda: not console.get("overview")["backlog"], "the timeline")
    pages = {"Situation": "Map", "Ask": "Ask", "Model": "Styles", "Now": "Next steps"}
    for name, landmark in pages.items():
        visit(page, name)
        expect(panel(page, landmark)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, name
    page.get_by_label("Time").fill("5")
    expect(page.locator("#time")).to_contain_text("15 Oct 2013")
    press(page, "Play")
    until(lambda: console.count() > 6, "playing")
    press(page, "Pause")
    expect(page.locator("#play")).to_have_text("Play")


def test_figures_keep_their_own_wording_and_an_old_toll_leaves_the_alerts(page, console):
    console.feed(
        report("homes", 0, "Agency", "About 188,000 houses were damaged or destroyed."),
        report("many", 2, "Agency", "Thousands of people are displaced."),
        report("families", 4, "Mayor", "700 families were displaced in Palo."),
        report("first", 6, "Police", "300 people are dead in Ormoc. The road to Ormoc is blocked."),
        report("second", 30, "Police", "The death toll in Ormoc has risen to 950."),
        team="wording",
    )
    page.add_init_script("""localStorage["pds-session"] ??= '{"team": "wording"}'""")
    page.goto(console.url)
    alerts = panel(page, "Alerts")
    expect(alerts).to_contain_text("950 dead")
    expect(alerts).to_contain_text("Road closed")
    expect(alerts).not_to_contain_text("300 dead")
    press(panel(page, "What to read").get_by_role("listitem").filter(has_text="950"), "as read")
    expect(panel(page, "What to read")).not_to_contain_text("950")
    visit(page, "Situation")
    expect(page.locator(".tile", has_text="188,000")).to_contain_text("damaged or destroyed")
    expect(page.locator(".tile", has_text="displaced").first).to_contain_text("thousands")
    press(page.get_by_role("row", name="Palo"), "700 families displaced")
    expect(page.locator("dialog blockquote")).to_contain_text("700 families")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="700 families displaced").last).to_be_focused()


def test_a_browser_lets_go_of_what_has_ended_and_of_another_run(page, console):
    console.feed(decision("Palo", "survey", "Palo"), team="memory")
    page.add_init_script("""localStorage["pds-session"] ??= '{"team": "memory"}'""")
    page.goto(console.url)
    expect(page.locator("#commander")).to_have_value("ops")
    page.locator("#episode").select_option("Palo")
    console.feed({**decision("Bogo", "survey", "Bogo"), "commander": "deputy"}, team="memory")
    expect(page.locator("#commander")).to_contain_text("deputy")
    expect(page.locator("#commander")).to_have_value("ops")
    console.feed({"type": "outcome", "commander": "ops", "episode": "Palo"}, team="memory")
    expect(page.locator("#episode")).to_have_value("general")
    console.feed({"type": "erasure", "commander": "ops"}, team="memory")
    expect(page.locator("#commander")).to_have_value("deputy")
    page.evaluate("""localStorage["pds-session"] = '{"run": "another", "commander": "ghost"}'""")
    page.reload()
    expect(panel(page, "Next steps")).to_be_visible()
    expect(page.locator("#commander")).not_to_contain_text("ghost")


def test_signing_in_dropping_a_file_and_losing_the_server(page, serve, cli, tmp_path):
    token = cli("token", "red", "--data", tmp_path / "data").stdout.strip()
    console = serve()
    page.goto(console.url)
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    expect(panel(page, "Next steps")).to_be_visible()
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Police said 75 people were killed in Ormoc."], "a.txt"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(panel(page, "Changed since I last looked")).to_contain_text("75 dead in Ormoc")
    console.kill()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
