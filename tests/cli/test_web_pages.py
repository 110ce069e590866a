"""explore and the handout in a real browser: move a control, and hold what is shown against the command."""
import re
import shlex

import pytest
from browser import each, faults, needs_browser, set_screen, start_browser, wait_for
from conftest import Simprof
from exploring import exploring
from figures import by_name

pytestmark = needs_browser
# WebDriver's codes for keys.
TAB, ENTER, PAGE_UP, PAGE_DOWN, END, HOME, RIGHT = "\ue004", "\ue007", "\ue00e", "\ue00f", "\ue010", "\ue011", "\ue014"
SCREENS = [(1280, 720), (360, 740)]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = start_browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.quit()


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    with exploring(tmp_path_factory.mktemp("explore"), "--trials", 300) as running:
        yield running


def settled(browser, progress="done"):
    wait_for(browser, "['done', 'refused'].includes(document.body.dataset.progress)")
    assert each(browser, "body", "e.dataset.progress") == [progress], each(browser, ".problem")


def visit(browser, address, screen=SCREENS[0], **options):
    set_screen(browser, *screen, **options)
    browser.get(address)
    settled(browser)


def find(browser, selector):
    return browser.find_element("css selector", selector)


def enter(browser, control, text, progress="done"):
    browser.execute_script(f"document.getElementById('{control}').value = ''")
    find(browser, f"#{control}").send_keys(text + ENTER)
    settled(browser, progress)


def choose(browser, control, value):
    find(browser, f"#{control} option[value='{value}']").click()
    settled(browser)


def assert_figures(browser, within, result, name):
    function = by_name(result)[name]
    figures = {"truth": function["true_share"], "coverage": next(iter(function["intervals"].values()))["coverage"],
               **function}
    shown = each(browser, f"{within} [data-figure]", "[e.dataset.figure, e.textContent]")
    assert shown
    for key, text in shown:
        assert float(text.rstrip("%")) == pytest.approx(100 * figures[key], rel=0.05 if figures[key] < 0.01 else 0.005)


def assert_shows_its_command(simprof, browser, *options):
    command, = each(browser, "#command")
    assert all(option in command for option in options), command
    document = simprof.json(*shlex.split(command)[1:])
    assert_figures(browser, "#summary", document["results"][0], each(browser, "#function", "e.value")[0])
    assert each(browser, "#conclusion p")[0] == document["conclusion"]
    assert sum(each(browser, ".estimates .bar", "+e.dataset.runs")) == document["results"][0]["trials"]
    assert faults(browser) == []


def test_controls_move_the_figures_and_the_address_keeps_them(simprof, browser, explorer):
    visit(browser, explorer.address)
    assert_shows_its_command(simprof, browser, "--sampler fixed")
    assert len(each(browser, ".estimates .bar")) == 2 and each(browser, ".verdict") == ["Locked"]
    find(browser, "#jitter-slider").send_keys(RIGHT * 12)
    settled(browser)
    assert_shows_its_command(simprof, browser, "--sampler jitter", "--jitter 2%")
    choose(browser, "sampler", "grid")
    find(browser, "#jitter-slider").send_keys(END)
    find(browser, "#period-slider").send_keys(RIGHT * 9)
    enter(browser, "share", "35%")
    assert_shows_its_command(simprof, browser, "--sampler grid", "--jitter 50%", "--period 1.034ms", "hot=350us")
    before = each(browser, "#summary, #command"), each(browser, "input", "e.value")
    browser.refresh()
    settled(browser)
    assert (each(browser, "#summary, #command"), each(browser, "input", "e.value")) == before
    enter(browser, "duration", "200ms")
    choose(browser, "workload", "twins")
    choose(browser, "sampler", "profiler:go")
    assert_shows_its_command(simprof, browser, "--workload twins", "--profiler go")


def test_the_marker_lands_on_a_spike_by_mouse_and_by_key(simprof, browser, explorer):
    from selenium.webdriver import ActionChains
    visit(browser, explorer.address)
    tick = next(label for label in browser.find_elements("css selector", ".period .tick") if label.text == "2 ms")
    marker = find(browser, ".period .handle-text")
    distance = tick.rect["x"] + tick.rect["width"] / 2 - marker.rect["x"] - marker.rect["width"] / 2
    ActionChains(browser).click_and_hold(marker).move_by_offset(int(distance) - 3, 20).release().perform()
    settled(browser)
    assert_shows_its_command(simprof, browser, "--period 2ms")
    find(browser, ".period .box").send_keys(PAGE_DOWN)
    settled(browser)
    assert each(browser, ".verdict") == ["Locked"] and each(browser, "#period", "e.value") != ["2ms"]
    find(browser, ".period .box").send_keys(PAGE_UP)
    settled(browser)
    assert each(browser, "#period", "e.value") == ["2ms"]


def test_a_bad_value_gets_its_message_beside_its_control(browser, explorer):
    visit(browser, explorer.address)
    enter(browser, "period", "5", "refused")
    assert each(browser, ".problem:not(:empty)", "e.id") == ["period-problem"]
    assert "5ms" in find(browser, "#period-problem").text
    enter(browser, "period", "5ms")
    assert each(browser, ".problem:not(:empty), [aria-invalid=true]") == []


def test_names_stay_text(simprof, browser):
    name = "</script><img src=x>&amp;"
    with exploring(simprof.folder, "--workload", f"{name}=1ms,b=2ms,c=1ms", "--function", name, "--trials", 9) as own:
        visit(browser, own.address)
        assert each(browser, "img") == [] and name in each(browser, ".estimates .title")[0]
        assert_shows_its_command(simprof, browser)


def test_every_control_is_reached_by_the_tab_key(browser, explorer):
    visit(browser, explorer.address + "?sampler=jitter")
    usable = each(browser, "input, select, button, summary, [role=slider]", "e.checkVisibility() && !e.disabled")
    reached = set()
    find(browser, "#sampler").send_keys("")
    for _ in range(sum(usable)):
        reached.add(browser.switch_to.active_element.id)
        browser.switch_to.active_element.send_keys(TAB)
    assert len(reached) == sum(usable) > 20


def test_samples_land_one_by_one(browser, explorer):
    visit(browser, explorer.address, motion=True)
    landed = "document.querySelectorAll('.clock :is(.hit, .miss)[visibility=visible]').length"
    assert browser.execute_script(f"document.querySelector('.replay').click(); return {landed}") == 0
    wait_for(browser, f"{landed} > 0")


@pytest.mark.parametrize("screen", SCREENS)
def test_odd_runs_are_drawn(simprof, browser, screen):
    with exploring(simprof.folder, "--trials", 5, "--duration", "300ms") as own:
        for query in "duration=1ns", "workload=steps&steps=a%3D1ms", "workload=bounds-check&zoom=1", \
                "workload=parallel":
            visit(browser, f"{own.address}?{query}", screen)
            assert faults(browser) == [], query


def contrast(first, second):
    """As WCAG defines it, of two colours in hexadecimal."""
    def luminance(colour):
        digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
        parts = [int(pair, 16) / 255 for pair in re.findall("..", digits)]
        return sum(weight * (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4)
                   for weight, part in zip((0.2126, 0.7152, 0.0722), parts)) + 0.05
    return max(luminance(first) / luminance(second), luminance(second) / luminance(first))


@pytest.mark.parametrize("dark", [False, True])
def test_text_has_contrast(browser, explorer, dark):
    visit(browser, explorer.address, dark=dark)

    def colour(name):
        return each(browser, "html", f"getComputedStyle(e).getPropertyValue('--{name}')")[0]
    for ink in "ink", "soft", "blue", "red", "green":
        assert min(contrast(colour(ink), colour(ground)) for ground in ("paper", "card")) >= 4.5, ink


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    simprof = Simprof(tmp_path_factory.mktemp("handout"))
    simprof.run("demo", "--html", "lessons.html", timeout=900)
    return (simprof.folder / "lessons.html").as_uri()


@pytest.mark.parametrize("screen", SCREENS)
def test_every_lesson_opens_with_a_picture_that_its_slider_changes(simprof, browser, handout, screen):
    visit(browser, handout, screen)
    parts = each(browser, ".lesson", "[...e.querySelectorAll('h2, .stage, .chooser input, .answer, details')]"
                                     ".map(part => part.className || part.tagName + (part.open || ''))")
    in_order = [["H2", "stage", "INPUT", "answer", "DETAILS"]] * len(simprof.json("demo")["lessons"])
    assert [[part.split()[0] for part in lesson] for lesson in parts] == in_order
    for stop in range(max(each(browser, ".chooser input", "+e.max")) + 1):
        each(browser, ".chooser input", f"(e.value = {stop}, e.dispatchEvent(new Event('input')))")
        assert faults(browser) == []
        last = each(browser, ".stage", "[...e.querySelectorAll('svg')].map(picture => picture.innerHTML).join()")
        if stop == 0:
            first = last
    assert all(one and one != other for one, other in zip(first, last))


def test_the_handouts_figures_are_its_commands(simprof, browser, handout):
    visit(browser, handout)
    for key in "", HOME, RIGHT:
        find(browser, "#slider-1").send_keys(key)
        command, = each(browser, "#lesson-1 .command")
        result, = simprof.json(*shlex.split(command)[1:])["results"]
        assert_figures(browser, "#lesson-1", result, "hot")
        if not key:
            missed = round(2000 * by_name(result)["hot"]["missed"])
            assert each(browser, "#lesson-1 .estimates .bar", "+e.dataset.runs") == [missed, 2000 - missed]
    assert "0.618ms" in command


def test_a_term_is_explained_where_it_is_first_shown(browser, handout):
    visit(browser, handout)
    shown = each(browser, ".lesson", "e.innerText.toLowerCase()")
    explained = each(browser, ".lesson", "[...e.querySelectorAll(':scope > .terms dt')].map(t => t.innerText).join()")
    for term in "rmse", "jitter", "staggered", "skid", "wilson", "bias", "safepoint", "tick", "harmonic":
        first = next(number for number, text in enumerate(shown) if re.search(rf"\b{term}", text))
        assert [number for number, terms in enumerate(explained) if term in terms.lower()] == [first], term
