"""The make target of each of the papers' figures, and the numbers that the docs quote from it."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

import gaitsub as library
from gaitsub.evaluation.protocol import load_protocol
from gaitsub.evaluation.published import published_figures
from gaitsub.papers.pages import PAGES
from gaitsub.pipeline.demo import write_walkers
from tests.tools import COMMAND, gaitsub, refused

ROOT = Path(__file__).parents[2]
DOCS = (ROOT / "docs/reproduction.md").read_text("utf-8")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
# How far another processor's rounding may move a figure. R-UMLDA's later features amplify it.
POINTS = {"rumlda": 3.5, "sbda": 1}
SHARE = 0.25  # and no number may move by more of itself, beyond its last digit
LAST_DIGIT = 0.1

needs_make = pytest.mark.skipif(sys.platform == "win32", reason="needs make")


def make(target, out, **variables):
    """What the target prints, and its page."""
    variables |= {"OUT": out, "GAITSUB": shlex.join(COMMAND)}
    settings = [f"{name}={value}" for name, value in variables.items()]
    done = subprocess.run(["make", "-s", "-C", ROOT, target, *settings], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, (out / target / "report.html").read_text("utf-8")


def rows_of(table):
    rows = [re.findall(r"<td>(.*?)</td>", row) for row in re.findall(r"<tr>(<td>.*?)</tr>", table)]
    return [[html.unescape(re.sub("</?b>", "", text)) for text in row] for row in rows]


def findings_of(page):
    return rows_of(re.search(r'<table class="words findings">(.*?)</table>', page, re.S)[1])


def quoted(target):
    return [row.split(" | ") for row in re.findall(rf"^\| `{target}` \| (.*) \|$", DOCS, re.M)]


def quoted_rates(heading):
    """The rows of methods in the first table of rates under a heading."""
    table = re.search(rf"^#+ {heading}$.*?^\| Method \|(.*?\|)\n(?!\|)", DOCS, re.M | re.S)[1]
    return [[label, *row.split(" | ")] for label, row in re.findall(r"^\| `(.+?)` \| (.*) \|$", table, re.M)]


def assert_near(text, quoted_text, points):
    """The same words, and the same numbers but for rounding."""
    assert NUMBER.sub("N", text) == NUMBER.sub("N", quoted_text)
    for number, quoted_number in zip(NUMBER.findall(text), NUMBER.findall(quoted_text), strict=True):
        noise = min(points, SHARE * float(quoted_number) + LAST_DIGIT)
        assert float(number) == pytest.approx(float(quoted_number), abs=noise), text


def assert_findings_are_quoted(target, printed, page):
    assert f"<h1>{PAGES[target].title}</h1>" in page
    assert findings_of(page)
    for (*claim, found, verdict), (*quoted_claim, quoted_found, quoted_verdict) in zip(
        findings_of(page), quoted(target), strict=True
    ):
        assert claim == quoted_claim
        assert found in " ".join(printed.split())
        assert_near(found, quoted_found, POINTS[target.partition("-")[0]])
        # A verdict at the edge of significance may cross it.
        assert verdict == quoted_verdict or "Within noise" in (verdict, quoted_verdict)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Some targets share their results."""
    return tmp_path_factory.mktemp("figures")


@needs_make
@pytest.mark.parametrize("target", [name for name in PAGES if name != "sbda-table5"])
def test_the_docs_quote_the_page(target, out, real_data):
    assert_findings_are_quoted(target, *make(target, out, USF=real_data / "usf-v1.7"))


# The views of CASIA-B, by the heading of their table. All eleven take minutes, and so only on request.
TABLE_FIVE = {"On three views": ["018", "090", "180"]}
if os.environ.get("GAITSUB_ALL_VIEWS"):
    TABLE_FIVE["Table V"] = ["*"]


@needs_make
@pytest.mark.parametrize("heading", TABLE_FIVE)
def test_the_docs_quote_table_five(heading, real_data, tmp_path):
    for subject, view in product(range(1, 26), TABLE_FIVE[heading]):
        for walk in real_data.glob(f"casia-b/{subject:03d}/*/{view}"):
            shutil.copytree(walk, tmp_path / walk.relative_to(real_data))
    printed, page = make("sbda-table5", tmp_path / "out", CASIA_B=tmp_path / "casia-b")
    rates = rows_of(page[page.index(">Method</th>") : page.index("Settings")])
    assert len(rates) == 9
    for row, quoted_row in zip(rates, quoted_rates(heading), strict=True):
        assert_near(" ".join(row), " ".join(quoted_row), POINTS["sbda"])
    if heading == "Table V":
        assert_findings_are_quoted("sbda-table5", printed, page)
    assert [row[-1] for row in findings_of(page)] == [row[-1] for row in quoted("sbda-table5")]


def test_table_five_agrees_with_its_findings_and_with_the_paper():
    rows = {label: figures for label, *figures in quoted_rates("Table V")}
    cited = re.findall(r"([\d.]+) for ([\w-]+)", " ".join(found for *_, found, _ in quoted("sbda-table5")))
    assert len(cited) == 6 and all(rows[label][0] == rate for rate, label in cited)
    for entry in published_figures(load_protocol("casia-b-random")):
        *_, rank1, rank5 = rows[entry.method.lower().replace("+", "-")]
        assert {"rank1": float(rank1), "rank5": float(rank5)} == entry.mean


@pytest.mark.parametrize("method", ["rumlda", "sbda"])
def test_the_docs_quote_what_tune_chooses(method, real_data):
    """Rounding may tip the search to a neighbour, so the quoted setting need only be about as good."""
    sentence = rf"`gaitsub tune {method}` chooses\s`(.+?)`, which gives ({NUMBER.pattern})"
    options, rate = re.search(sentence, DOCS).groups()
    setting = {name: json.loads(value) for name, value in re.findall(r"--(\w+) (\S+)", options)}
    quoted_method = library.make_method(method, **setting)
    samples = library.preprocess(real_data / "usf-v1.7")

    best = max(each.reciprocal_rank for each in library.tune(method, samples).tried)
    (alone,) = library.tune(quoted_method, samples, {name: [value] for name, value in setting.items()}).tried
    assert alone.reciprocal_rank == pytest.approx(best, abs=0.3)
    assert library.run(samples, quoted_method).mean["rank1"] == pytest.approx(float(rate), abs=POINTS[method])


@needs_make
def test_the_usf_v2_tables_run_on_synthetic_walkers(tmp_path):
    write_walkers(tmp_path / "the frames", subjects=6, seed=0)
    pages = {}
    for target in ("sbda-table2", "sbda-table3", "sbda-table4"):
        printed, pages[target] = make(target, tmp_path / "out", USF_V2=tmp_path / "the frames")
        assert "SYNTHETIC" in printed and "128x88" in printed and "usf-v2.1" in printed
        assert "SYNTHETIC" in pages[target] and "(published" not in pages[target]
    assert "<td>L</td><td>time, surface</td><td>33</td><td>2</td>" in pages["sbda-table2"]
    for page in (pages["sbda-table3"], pages["sbda-table4"]):
        rates = page[page.index(">L</th>") : page.index("Settings")]
        assert rates.count("<tr><td>") == 17  # the paper's rows, with GTDA in two forms


@needs_make
def test_table_five_runs_on_synthetic_walkers(tree, tmp_path):
    _, page = make("sbda-table5", tmp_path / "out", CASIA_B=tree)
    assert "mean of 10 splits" in page and "The paper&#39;s rank-1" not in page
    assert [row[:2] for row in findings_of(page)] == [row[:2] for row in quoted("sbda-table5")]


def test_a_figure_names_the_config_that_its_folder_lacks(done):
    gaitsub("compare", done / "samples.h5", "-o", "out", "--methods", "pca")
    command = "report", "out", "-o", "page.html", "--figure"
    assert "configs/rumlda-fig4.toml" in refused(*command, "rumlda-fig4")
    assert "rumlda-fig4" in refused(*command, "fig4", status=2)
    assert "--methods" in refused(*command, "rumlda-fig2", "--methods", "pca", status=2)


def test_a_figure_leaves_out_the_other_methods_of_its_folder(done):
    Path("more.toml").write_text('methods = ["rumlda", "pca"]\nsweep.rumlda.eta = [1, 100]', "utf-8")
    gaitsub("compare", done / "samples.h5", "-o", "out", "--config", "more.toml")
    printed = gaitsub("report", "out", "-o", "page.html", "--figure", "rumlda-fig3").stdout
    assert "at eta 1 and 100" in " ".join(printed.split()) and "pca" not in printed


def test_the_table_of_probe_sets_needs_probes(tree):
    Path("gallery-alone.toml").write_text("gallery = {}", "utf-8")
    gaitsub("preprocess", tree, "-o", "out/samples.h5", "--protocol", "gallery-alone.toml")
    assert "no probe" in refused("report", "out", "-o", "page.html", "--figure", "sbda-table2")
