import re

import pandas as pd

from eraca_dash.redactionist.api import erasure_study
from eraca_dash.redactionist.kind import KIND


def test_a_poem_shows_in_its_text_which_stays_text(tmp_path):
    study = erasure_study(tmp_path / "study", "We <are> so & slow.")
    html = KIND.render(study, {"words": "0 1 4"})
    assert "<b>We &lt;are&gt;</b> <s>so &amp;</s> <b>slow.</b>" in html
    assert "<are>" not in html + KIND.panel(study, study.artifacts, "")


def test_the_word_map_gives_each_side_its_shares_and_picks_by_position(tmp_path):
    study = erasure_study(tmp_path / "study", "We are slow and warm, and so on.")
    artifacts = pd.DataFrame({"words": ["0 1 2", "0 1 2", "0 1 2 3 4", "0 1 2"]})
    titles = re.findall(
        r'In (\S+) of[^"]* and (\S+) of[^>]*>([^<]*)', KIND.panel(study, artifacts, "")
    )
    assert (
        titles[:5]
        == titles[5:]
        == [
            ("100%", "100%", "We"),
            ("100%", "100%", "are"),
            ("67%", "100%", "slow"),
            ("33%", "25%", "and"),
            ("67%", "25%", "warm,"),
        ]
    )
    artifacts = pd.DataFrame({"words": ["0 1 4", "0 1 14", None]})
    assert KIND.picked(study, artifacts, "4") == [True, False, False]
