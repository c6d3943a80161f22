import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from gaitsub.pipeline.compare import compare
from tests.tools import gaitsub, refused, tree_walks

NAMES = {"001": "<script>alert(1)</script>", "002": "=1+1", "003": r"$\frac$ 李", "004": "007"}


@pytest.fixture
def awkward(tree):
    """A run whose names are markup, formulas and numbers. Two probes are swapped, to be mistakes."""
    with open("walks.csv", "w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["path", "subject", "set"])
        for subject, condition, _ in tree_walks():
            owner = {"001": "002", "002": "001"}.get(subject, subject) if condition == "bg-01" else subject
            role = "gallery" if condition < "nm-05" and condition != "bg-01" else f"<b>{condition}$^$"
            rows.writerow([tree / subject / condition / "090", NAMES[owner], role])
    gaitsub("run", "walks.csv", "-o", "out", "--method", "sbda")
    return Path("out")


def test_the_page_stands_alone_and_names_stay_text(awkward):
    gaitsub("report", awkward, "-o", "page.html", "--plots", "plots", "--plot-format", "svg")
    page = Path("page.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>nm" not in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    assert all(text in page for text in ("wrong match", "true match", "cardinality", "Exclusions"))
    assert {path.stem for path in Path("plots").iterdir()} >= {"cmc", "det", "features", "projections"}
    gaitsub("report", awkward, "-o", "page.html", "--plots", "plots", "--plot-format", "svg")
    assert Path("page.html").read_text("utf-8") == page


def test_csv_cells_cannot_become_formulas(awkward):
    gaitsub("evaluate", awkward / "features.h5", "--scores", "scores.csv")
    with open("scores.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["match"] for row in rows} == set(NAMES.values()) - {"=1+1"} | {"'=1+1"}
    assert len(rows) == 8 * 4
    assert all(row["rank"] == row["true_rank"] for row in rows if row["match"] == row["subject"])


def test_a_comparison_plots_its_sweeps(done):
    Path("sweep.toml").write_text('methods = ["sbda", "pca"]\nsweep.sbda.cardinality = [3, 9]', "utf-8")
    gaitsub("compare", done / "samples.h5", "-o", "out", "--config", "sweep.toml")
    gaitsub("report", "out", "-o", "page.html", "--plots", "plots")
    assert "sbda cardinality=9" in Path("page.html").read_text("utf-8")
    assert all(
        Path(f"plots/{name}.pdf").read_bytes()[:4] == b"%PDF" for name in ("sweep-cardinality", "convergence")
    )


def test_a_table_is_never_shown_with_the_plots_of_an_unfinished_comparison(done):
    command = "compare", done / "samples.h5", "-o", "out", "--methods", "pca"
    gaitsub(*command)
    old = Path("out/comparison.json").read_bytes()
    gaitsub(*command, "--ranks", "1")
    Path("out/comparison.json").write_bytes(old)  # as if the second call had been stopped before its end
    assert "did not finish" in refused("report", "out", "-o", "page.html")


@pytest.mark.parametrize("name", ["samples", "model", "features"])
def test_show_draws_each_artifact_and_replaces_only_its_own_picture(name, done):
    for ending in ("png", "png", "pdf", "pdf", "svg", "svg"):
        gaitsub("show", done / f"{name}.h5", "-o", f"picture.{ending}")
    assert len(Image.open("picture.png").convert("L").getcolors()) > 20
    Image.new("L", (4, 4)).save("holiday.png")
    assert "exists and is not" in refused("show", done / f"{name}.h5", "-o", "holiday.png")


LABELS = ["[12] pca", "*x", "(a) 50% & $1_b #2", r"{~^\input} <|>", "a--b\n\nc"]


@pytest.fixture(scope="module")
def awkward_table(done):
    return compare(done / "samples.h5", dict.fromkeys(LABELS, "pca"), adapt=True)


def test_latex_typesets_every_caveat_and_note(awkward_table):
    typeset = re.sub(r"(?<!\\)%.*", "", awkward_table.to_latex())
    assert "ADAPTED to the unlabelled probe sets" in typeset and "cannot miss" in typeset
    assert not re.search(r"(\\\\|rule)\s*[\[*(]", typeset)  # LaTeX would take these for arguments
    assert "<|>" not in awkward_table._repr_html_() and "ADAPTED" in awkward_table._repr_html_()


def test_latex_compiles(awkward_table):
    """Where there is no LaTeX, the structure is still checked."""
    table = awkward_table.to_latex()
    bare = re.sub(r"\\[{}&]", "", table)
    assert bare.count("{") == bare.count("}")
    assert len({line.count("&") for line in bare.splitlines() if line.endswith(r"\\")}) == 1
    if shutil.which("pdflatex"):
        document = (
            rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}"
        )
        Path("table.tex").write_text(document, "utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "table.tex"], check=True, stdin=subprocess.DEVNULL)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_source_whose_name_is_not_utf8_gets_its_page(own_tree):
    source = own_tree.rename(os.fsdecode(b"caf\xe9"))
    gaitsub("run", source, "-o", "out", "--method", "pca")
    gaitsub("report", "out", "-o", "page.html")
    assert "<td>caf" in Path("page.html").read_text("utf-8")


def test_report_takes_the_folders_of_make_and_of_the_single_steps(done):
    Path("out").mkdir()
    shutil.copy(done / "samples.h5", "out")
    for method in ("pca", "lda"):
        gaitsub("train", method, "out/samples.h5", "-o", f"out/{method}/model.h5")
        gaitsub("project", f"out/{method}/model.h5", "out/samples.h5", "-o", f"out/{method}/features.h5")

    def page(folder):
        gaitsub("report", folder, "-o", "page.html")
        return Path("page.html").read_text("utf-8")

    assert "2 methods" in page("out")
    printed = gaitsub("evaluate", "out/pca/features.h5", "--json", "--adapt", "--ranks", "1,3").stdout
    Path("out/pca/results.json").write_text(printed, "utf-8")
    alone = page("out/pca")
    assert "ADAPTED" in alone and "rank-3" in alone
    assert "differ in protocol or evaluation" in refused("report", "out", "-o", "page.html")


def test_report_refuses_a_plot_format_without_plots(done):
    assert "--plots" in refused("report", done, "-o", "page.html", "--plot-format", "svg", status=2)
