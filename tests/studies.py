"""Rows for a study, and changes to one, with columns that are already named by role."""

import numpy as np
import pandas as pd

from eraca_dash.importing.api import Added
from eraca_dash.study.changes import Change, ChangeOptions
from eraca_dash.study.sources import Incoming


def append_artifacts(study, frame):
    with study.write() as db:
        change = Change(db, Incoming.from_frame(frame), ChangeOptions(keep_readings=True))
        return Added(change.apply(), len(frame) - len(change.new))


def on_tasks(tasks, seed):
    """Two metrics, around 0 on the task "near" and around 100 on "far"."""
    random, centres = np.random.default_rng(seed), 100 * (np.array(tasks) == "far")
    return pd.DataFrame({"task": tasks, **{name: random.normal(centres) for name in "ab"}})
