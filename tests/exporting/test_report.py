import re

import numpy as np
import pytest
from markupsafe import escape
from scipy.spatial.distance import cdist

import eraca_dash as eraca
from eraca_dash.compare.chosen import chosen_pair
from eraca_dash.compare.groups import metric_differences
from eraca_dash.exporting.record import hashes
from eraca_dash.exporting.scripts import drawing_scripts
from eraca_dash.exporting.views import find_view
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.resources import DATA
from eraca_dash.study.names import participant_codes


def report(study, *views, **options):
    """Its text, without plotly.js."""
    path = eraca.export(study, study.folder.with_suffix(".html"), views, **options)
    return path.read_text("utf-8").replace(drawing_scripts()[0], "")


def test_it_has_the_saved_views_findings_methods_and_hashes(lab):
    text, found = report(lab), eraca.analyze(lab)

    assert f"{participant_codes(lab)['private-person-2']} drifts." in text
    for each in (*found["cards"], *found["conditions"]):
        assert escape(each["sentence"]) in text
    assert "We excluded 1 artifact and 1 participant" in text
    assert f"eraca_dash {eraca.__version__}" in text
    assert all(digest in text for digest in hashes(lab).values())


def test_no_page_lets_anything_private_into_it(lab):
    text = report(
        lab,
        f"#page=pair&colour=group&focus={lab.artifacts['id'][0]}&clock=time&step=9",
        *("corner", "trajectories", "findings", "surprise", "Path of private-person-2"),
        *(f"#page=compare&subject={subject}" for subject in ("groups", "conditions")),
    )
    assert text.count("<figure>") == 8
    assert re.findall(r".{30}(?:private|2019-).{30}", text) == []
    assert not any(each in text for each in lab.all_artifacts["id"])


def test_names_show_when_asked_for_but_reasons_never(lab):
    text = report(lab, names=True)
    assert "private-person-2 drifts." in text and "private reason" not in text


def test_every_participant_gets_a_panel(make_study):
    rows = {"participant": [f"P{n}" for n in range(25)], "a": [float(n) for n in range(25)]}
    study = make_study(artifacts=rows)
    assert "Trajectories view (3 of 3)" in report(study, "page=trajectories&apart=1")


def test_designs_get_their_surprises(tmp_path):
    text = report(eraca.import_study(tmp_path / "cars", designs=DATA / "auto-mpg.csv", time="year"))
    assert "<td>mazda glc</td><td>1980</td><td>mpg</td><td>46.6</td>" in text
    assert "over the periods before each design" in text


@pytest.mark.parametrize("suffix", [".html", ".zip"])
@pytest.mark.parametrize("part", ["backdrop", "artifacts"])
def test_a_study_with_only_one_part_exports(make_study, tmp_path, part, suffix):
    study = make_study(**{part: {"a": [1.5, 2.0, 4.0], "b": [3.5, 1.0, 2.0]}})
    path = eraca.export(study, tmp_path / f"out{suffix}")
    if suffix == ".zip":
        assert hashes(eraca.import_study(tmp_path / "again", deposit=path)) == hashes(study)
    else:
        assert hashes(study)[part] in path.read_text("utf-8")


@pytest.fixture
def generators(make_study):
    random, group = np.random.default_rng(0), np.repeat(list("abcdefg"), 20)
    shift = np.repeat(np.arange(7.0), 20)
    return make_study({"group": group} | {name: random.normal(shift) for name in "xyz"})


@pytest.mark.parametrize("b", ["b", "g"])  # a planned pair, and one tested on request
def test_a_view_of_compare_has_its_own_distance_and_is_marked_exploratory(generators, b):
    rows = generators.backdrop.take(range(140)).set_index("group")[["x", "y"]]
    one, other = ((rows / rows.std(ddof=0)).loc[name] for name in ("a", b))
    energy = 2 * cdist(one, other).mean() - cdist(one, one).mean() - cdist(other, other).mean()
    text = report(generators, f"#page=compare&a=a&b={b}&analysed=x&analysed=y")
    said = re.findall(rf"a and {b} differ \(energy distance ([\d.]+)", text)
    assert said and [float(each) for each in said] == [pytest.approx(energy, rel=0.01)] * len(said)
    assert '<p class="warning">Exploratory: x, y.</p>' in text


@pytest.mark.parametrize("pair", ["ab", "ba"])
def test_compares_table_subtracts_as_its_map_does(generators, pair):
    view = find_view(generators, f"#page=compare&mode=difference&a={pair[0]}&b={pair[1]}")
    findings = eraca.analyze(generators)
    (test,) = chosen_pair(generators, view.state, findings, Canvas().cached)
    key = view.draw(generators)["data"][-1]["marker"]["colorbar"]["title"]["text"]
    shifts = metric_differences(test, findings["titles"])[f"{key[:5]} (SD)"]
    assert key.startswith(f"{pair[1]} − {pair[0]}")
    assert [shift.startswith("+") for shift in shifts] == [pair == "ab"] * 3
