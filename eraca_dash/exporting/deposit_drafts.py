"""Drafts in a deposit: a table of their own, so that the artifacts' table holds only artifacts."""

import pandas as pd
import pyarrow as pa

from eraca_dash.study.roles import ACTOR, DRAFT_OF, TASK
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import VECTOR, to_column


def drafts_table(study: Study) -> pa.Table | None:
    """In order, the last too. `DRAFT_OF` is the artifact's row in the artifacts' table, from 1."""
    rows = pd.Index(study.artifacts["id"]).get_indexer(study.drafts.index)
    drafts = study.drafts[rows >= 0].assign(**{DRAFT_OF: rows[rows >= 0] + 1})
    if drafts.empty:
        return None
    own = drafts.drop(columns=["id", "participant", "condition", "order", "time"])
    own = own.loc[:, own.notna().any() | own.columns.isin(study.metrics)]
    table = pa.Table.from_pandas(own, preserve_index=False).replace_schema_metadata()
    vectors = study.vectors_of(drafts["id"].tolist())
    return table if vectors is None else table.append_column(VECTOR, to_column(vectors))


def with_drafts(artifacts: pd.DataFrame, drafts: pd.DataFrame) -> pd.DataFrame:
    """One table of both, as an edit log is."""
    rows = drafts[DRAFT_OF].astype(int) - 1
    if not rows.between(0, len(artifacts) - 1).all():
        raise ValueError("a draft belongs to no artifact")
    shared = artifacts.columns.intersection(["participant", "condition", "order", "time", TASK])
    drafts = drafts.assign(**{name: artifacts[name].array.take(rows.to_numpy()) for name in shared})
    if "time" in drafts:
        drafts["time"] = drafts["time"].mask(rows.duplicated(keep="last"))
    drafts[DRAFT_OF] = drafts[DRAFT_OF].astype("str")
    whole = pd.concat([artifacts.drop(index=rows.unique()), drafts], ignore_index=True)
    return whole[
        [*artifacts, *drafts.columns.intersection([DRAFT_OF, ACTOR]).difference([*artifacts])]
    ]
