import numpy as np
import pandas as pd
import pytest

import eraca_dash
from eraca_dash.study.plane_shares import why_spread_misleads

PAIR = ["component_1", "component_2"]


@pytest.mark.parametrize("is_uneven", [False, True])
def test_work_off_the_backdrops_plane_is_said_to_look_narrow(tmp_path, is_uneven):
    random = np.random.default_rng(0)

    def rows(count, spreads, **labels):
        vectors = random.normal(size=(count, 4)) * spreads
        return pd.DataFrame({"vec": list(vectors), "size": random.random(count), **labels})

    tool, off = [3, 3, 1, 1], [1, 1, 3, 3]
    people = list("PQRST") * 60
    made = [rows(300, off if is_uneven else tool, condition="alone", participant=people)]
    made.append(rows(300, tool, condition="helped", participant=people))
    study = eraca_dash.import_study(
        tmp_path / "s", backdrop=rows(2000, tool), artifacts=pd.concat(made), vector="vec"
    )
    said = why_spread_misleads(study, PAIR)
    assert any("unequal shares" in note for note in eraca_dash.analyze(study)["notes"]) == is_uneven
    if is_uneven:  # 2 of 20, against 18 of 20
        assert 8 <= int(said.partition("(")[2].partition("% in alone")[0]) <= 12
    assert why_spread_misleads(study, ["size", "component_1"]) == ""
