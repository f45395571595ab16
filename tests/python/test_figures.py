"""Figures and tables for a paper."""

import re
import warnings

import bias_audit
import pytest
from bias_audit.cli import query
from bias_audit.reports.charts import drawing
from bias_audit.reports.charts.figure_cache import Drawing, FigureCache
from bias_audit.reports.page.page import render_page
from bias_audit.reports.summary.summary import Summary
from PIL import Image
from support.figures import assert_nothing_is_clipped

pytestmark = pytest.mark.integration

KINDS = [
    "heat_map",
    "intervals",
    "accuracy",
    "tradeoff",
    "output_ratios",
    "bias_disparity",
    "extreme_users",
]


def long(name):
    return f"{name} & $5 to $10, With Many More Wide Words"[:39].ljust(39, "W") + "W"


@pytest.fixture(scope="module")
def result():
    data = bias_audit.demo_data(600, 120)
    data["items"]["category"] = data["items"].category.map(long)
    data["users"][long("age")] = data["users"].age.map(long)
    algorithms = {long(name): {"type": name} for name in ("item_knn", "bpr", "most_popular")}
    algorithms[long("fair")] = {
        "type": "rerank",
        "base": long("bpr"),
        "attribute": long("age"),
        "compare_strengths": [0],
    }
    experiment = {"groups": [long("age"), "gender"]}
    return bias_audit.audit(
        **data, settings={"audit_experiments": {long("main"): experiment}}, algorithms=algorithms
    )


@pytest.mark.parametrize("kind", KINDS)
def test_labels_of_forty_characters_are_whole_and_stay_text(result, kind, tmp_path):
    figure = result.figure(
        kind, groups=[long("age")], categories=[long("Romance"), long("Action").upper()]
    )
    assert_nothing_is_clipped(figure, kind)
    figure.savefig(tmp_path / "figure.svg")
    text = (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert "&amp; $5 to $10" in text
    assert "…" not in text


def test_no_figure_of_a_build_is_clipped(result, monkeypatch, tmp_path):
    def check(canvas, figure, title):
        canvas._finish(figure, title)
        names.append(title)
        assert_nothing_is_clipped(figure, f"page-{len(names)}")
        return Drawing(b"", b"", {})

    names = []
    monkeypatch.setattr(drawing.Canvas, "_rendered", check)
    render_page(Summary.of(result._audit()), tmp_path)
    assert len(names) >= len(KINDS)
    names.clear()
    assert render_page(Summary.of(result._audit()), None).count("<img") == len(names) <= 4


def test_a_very_long_label_is_shortened_and_one_that_no_font_has_is_never_a_box():
    data = bias_audit.demo_data(300, 100)
    labels = {"Action": "x" * 500, "Drama": "x" * 499 + "y", "Horror": "\U00020000\U000e0fff"}
    data["items"]["category"] = data["items"].category.replace(labels)
    result = bias_audit.audit(**data, algorithms={"most_popular": {}})
    for kind in ("heat_map", "intervals", "bias_disparity"):
        with pytest.warns(UserWarning, match=r"\] is \U00020000.*install the font Noto Sans CJK"):
            figure = result.figure(kind, categories=list(labels.values()))
        assert max(figure.get_size_inches()) < 13
        with warnings.catch_warnings(action="error"):  # matplotlib warns of each box.
            assert_nothing_is_clipped(figure, kind)


def test_a_figure_shows_what_was_chosen_and_names_a_mistake(result):
    figure = result.figure(
        "bias_disparity",
        algorithms=long("bpr"),
        groups={"gender": ["M", "F"]},
        categories=long("Drama"),
    )
    assert [axes.get_title("left")[-8:] for axes in figure.axes] == ["gender M", "gender F"]
    cells = result.bias_disparity.set_index(["algorithm", "user_group", "category"]).bias_disparity
    assert [bar.get_width() for bar in figure.axes[1].patches] == [
        cells[long("bpr"), "F", long("Drama")]
    ]
    with pytest.raises(bias_audit.AuditError, match='Did you mean "gender"'):
        result.figure(groups=["gendr"])
    with pytest.raises(bias_audit.AuditError, match="no such rows"):
        result.figure("trend")


def test_a_figure_is_drawn_again_only_when_its_data_changed(tmp_path):
    def chart(canvas, value):
        drawn.append(value)
        return canvas.panels(1, 1, 1)[0]

    drawn = []
    (tmp_path / "cache").mkdir()
    for run_id, value in {"first": 0.3, "second": 0.1 + 0.2, "third": 0.4}.items():
        drawing.Canvas(tmp_path, run_id, False, FigureCache(tmp_path / "cache")).draw(
            "x", "Title", chart, value
        )
        assert f"bias-audit run {run_id}" in (tmp_path / "figure-x.svg").read_text(encoding="utf-8")
        with Image.open(tmp_path / "figure-x.png") as image:
            assert image.text["Description"] == f"bias-audit run {run_id}"
    assert drawn == [0.3, 0.4]


def test_latex_and_markdown_keep_text_as_text(capsys):
    rows = [("[a]_b & 5% \\x|<y>", -0.25), ("two\nlines", None)]
    query._latex(["user_group", "n"], iter(rows))
    assert printed_lines(capsys)[2:5:2] == [
        r"user\_group & n \\",
        r"{[}a{]}\_b \& 5\% \textbackslash{}x\textbar{}\textless{}y\textgreater{} & $-0.25$ \\",
    ]
    query._markdown(["user_group", "n"], iter(rows))
    _, rule, *body = printed_lines(capsys)
    assert re.fullmatch(r"\|:-+\|-+:\|", rule)
    assert body == [r"| \[a\]\_b \& 5% \\x\|\<y\> | -0.25 |", r"| two\\nlines | |"]


def printed_lines(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_a_small_p_value_is_a_number_in_latex_and_markdown(capsys):
    query._latex(["p"], iter([(2.39e-64,)]))
    query._markdown(["p"], iter([(-3e-05,)]))
    query._table(["no", "rows"], iter([]))
    assert {r"$2.39\times10^{-64}$ \\", "| -3e-05 |", "no rows"} <= set(printed_lines(capsys))
