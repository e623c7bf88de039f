"""The HTML report, as headless Chromium lays it out."""
import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from helpers import execute, need_program, run
from saved_results import comparison, everywhere, finding, render, timing

pytestmark = pytest.mark.slow

# The report allows no script, so it is examined from a page that frames it.
FRAMING_PAGE = """<iframe src="report.html" style="width:%dpx;height:700px;border:0"></iframe>
<script>
onload = () => {
  const view = frames[0], page = view.document, all = query => [...page.querySelectorAll(query)];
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
        Path("frame.html").resolve().as_uri(), expect=0).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL).group(1)))


def test_it_fits_a_phone_needs_no_network_and_keeps_text_as_text():
    text = "<img src=//x onerror=y>\"'</pre></svg><script>z</script>" + "w" * 300
    seen = in_browser("""{
        first: page.body.innerText.split("\\n")[0], text: page.body.innerText,
        spills: page.documentElement.scrollWidth > view.innerWidth,
        foreign: all("script, img, link, a, [src], [onerror]").length,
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
    marked = in_browser('all(".frames .window").map(each => each.innerText)',
                        findings=[finding(shape=shape, skip=2, count=2)])
    assert marked == ["method\nentry 3", "hidden\nno entry", "cfunc*2\nentries 1 to 2"]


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
