"""The HTML report, as headless Chromium lays it out."""
import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from helpers import execute, need_program, run
from saved_results import check, comparison, everywhere, finding, render, timing

pytestmark = pytest.mark.slow

# The report allows only its own script, so it is examined from a page that frames it.
FRAMING_PAGE = """<iframe src="report.html" style="width:%dpx;height:700px;border:0"></iframe>
<script>
onload = async () => {
  const view = frames[0], page = view.document, all = query => [...page.querySelectorAll(query)];
  const type = text => {
    const box = all("#filter input")[0];
    box.value = text;
    box.dispatchEvent(new Event("input", {bubbles: true}));
    return all("article").filter(each => each.checkVisibility()).map(each => each.id);
  };
  const follow = link => new Promise(arrived => {
    view.addEventListener("hashchange", () => arrived(all(":target")[0].closest("article")));
    link.click();
  });
  document.body.textContent = JSON.stringify(%s);
};
</script>"""


def in_browser(expression, width=360, dark=False, **results):
    Path("report.html").write_text(render("--html", **results), encoding="utf-8")
    Path("frame.html").write_text(FRAMING_PAGE % (width, expression))
    browser = shutil.which("chromium-browser") or need_program("chromium")
    if b"/snap/" in Path(browser).read_bytes()[:4096] or "/snap/" in browser:
        pytest.skip("Chromium as a snap cannot read the test's folder")
    page = execute(
        browser, "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
        "--disable-component-update", "--disable-sync", "--allow-file-access-from-files",
        f"--user-data-dir={Path.cwd() / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0),
        f"--blink-settings=preferredColorScheme={int(not dark)}", "--dump-dom",
        "--virtual-time-budget=60000",
        Path("frame.html").resolve().as_uri(), expect=0).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL).group(1)))


def test_it_fits_a_phone_needs_no_network_and_keeps_text_as_text():
    text = "<img src=//x onerror=y>\"'</pre></svg><script>z</script>" + "w" * 300
    seen = in_browser("""{
        first: page.body.innerText.split("\\n")[0], text: page.body.textContent,
        spills: page.documentElement.scrollWidth > view.innerWidth,
        foreign: all("main script, img, link, a:not([href^='#finding-']), [src], [onerror]").length,
        fetched: view.performance.getEntriesByType("resource").length}""", **everywhere(text))
    assert text in seen.pop("text")
    assert seen == {"first": "FAIL", "spills": False, "foreign": 0, "fetched": 0}


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_has_contrast(dark):
    background, *colours = in_browser(
        """[view.getComputedStyle(page.body).backgroundColor,
            ...all("body *").map(each => view.getComputedStyle(each).color)]""",
        dark=dark, **everywhere("text"))
    assert (luminance(background) < 0.5) == dark
    for colour in set(colours):
        low, high = sorted([luminance(background), luminance(colour)])
        assert (high + 0.05) / (low + 0.05) >= 4.5, colour


def test_the_window_is_marked_on_the_stack():
    shape = "method (cfunc hidden)*3 method hidden cfunc*2 hidden method"
    marked = in_browser('all(".frames .window").map(each => each.textContent)',
                        findings=[finding(shape=shape, skip=2, count=2)])
    assert marked == ["method" "entry 3", "hidden" "no entry", "cfunc*2" "entries 1 to 2"]


def test_frames_are_numbered_only_where_each_is_an_entry():
    def page(subject, shape):
        return run("check", subject, "--shape", shape, "--skip", 0, "--count", 1, "--html", "-",
                   expect=1).stdout
    assert "hidden<small>no entry" in page("vm/ruby-3.0.0", "method hidden")
    assert "further out" in page("native/fixed-skip-O2", "plain")


def test_charts_put_figures_where_they_belong():
    timings = [timing(depth=depth, ns=depth, ns_low=depth / 2, ns_high=depth * 2)
               for depth in (1000, 10, 100)] + [timing(subject="wrong.c", wrong="crash")]
    slower = comparison(ratio=1.2, ratio_low=1.1, ratio_high=1.3, verdict="slower")
    seen = in_browser("""{
        lines: all("figure polyline").map(line => [...line.points].map(at => [at.x, at.y])),
        bars: all(".interval").map(each => each.getBBox().x),
        threshold: all(".threshold")[0].getBBox().x}""", timings=timings, comparisons=[slower])
    [[first, middle, last]] = seen["lines"]
    assert first[0] < last[0] and first[1] > last[1]
    assert middle == pytest.approx([(a + b) / 2 for a, b in zip(first, last)], abs=0.2)
    assert len(seen["bars"]) == 4 and seen["bars"][0] > seen["threshold"]


def survey(subjects):
    """Each subject has a new crash, and a known group of two wrong answers."""
    names = [f"subject{number}.c" for number in range(subjects)]
    kinds = [{"kind": "hidden", "result": "crash"}]
    return {
        "checks": [check(subject=name, verdict="fail", kinds=kinds) for name in names[:50]],
        "timings": [timing(subject=names[0], window="all", ns_per_frame=12.5, first_ns=3000)],
        "findings": [each for name in names for each in (
            finding(subject=name, fault="crash", kinds=["hidden"], group=1),
            finding(subject=name, known=True, group=2),
            finding(subject=name, fault="truncated", known=True, group=2, depth=5))]}


def test_it_opens_with_the_scoreboard_and_each_cell_leads_to_its_finding():
    seen = in_browser("""await (async () => {
        const rows = all("table")[0].rows, reached = [];
        type("no finding has these words");
        for (const link of [...rows[2].querySelectorAll("a"), rows[1].querySelector("a")]) {
            const card = await follow(link), top = card.getBoundingClientRect().top;
            reached.push([card.querySelector("h3").textContent, top > -9 && top < 700]);
        }
        return {heading: all("main > *")[0].textContent, reached,
                row: [...rows[1].cells].map(cell => cell.textContent),
                dead: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length};
        })()""", width=1200, **survey(3))
    assert seen == {
        "heading": "Scoreboard", "dead": 0,
        "row": ["subject0.c", "fail", "0 of 1", "1", "1", "none", "12.5 ns", "3.0 us"],
        "reached": [["KNOWN subject1.c  missing frame", True], ["FAIL subject1.c  crash", True],
                    ["KNOWN subject0.c  missing frame", True]]}


def test_the_filter_finds_one_among_thousands_of_findings():
    seen = in_browser("""[type("Subject1234.c missing-frame"), all("#filter output")[0].value,
                          type("subject7.c"), type("").length]""", **survey(2000))
    assert seen == [["finding-3704"], "1 of 4000", ["finding-22", "finding-23"], 2000]
