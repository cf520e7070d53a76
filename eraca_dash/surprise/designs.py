"""The table that is scored, and the ways to narrow it without touching what is stored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from eraca_dash.arrays import Mask
from eraca_dash.kinds.registry import plain_labels
from eraca_dash.study.metrics import title_from
from eraca_dash.study.roles import ROLES
from eraca_dash.study.settings import Subject
from eraca_dash.study.study import Study
from eraca_dash.study.zeros import ZEROS_ARE_GAPS, are_plainly_gaps
from eraca_dash.surprise.timeline import make_timeline

# Variants also fold by any label, so these keys must differ from a label called "name" or "model".
BY_NAME, BY_MODEL = "text", "text:model"
_DESIGNS = Subject.of(are_designs=True)
_VALUE = re.compile(r"[\W_]*values?$", re.IGNORECASE)
_UNIT = re.compile(r"(.+?)[\W_]*units?", re.IGNORECASE)


@dataclass(frozen=True)
class Designs:
    """`frame` has `time`, `text` (the name) and the attributes; its index is the input row."""

    frame: pd.DataFrame
    titles: Mapping[str, str]
    subject: Subject = _DESIGNS
    # After folding: for each input row, the row that now stands for it.
    folded_into: pd.Series = field(default_factory=lambda: pd.Series(dtype=np.int64))
    # How many zeros of each attribute were read as not known.
    gaps: Mapping[str, int] = field(default_factory=dict)
    categories: Sequence[str] = ()

    @property
    def attributes(self) -> list[str]:
        return list(self.titles)

    @property
    def noun(self) -> str:
        return self.subject.noun

    def where(self, keep: Mask) -> "Designs":
        return replace(self, frame=self.frame[keep])

    def without_zeros(self, attributes: list[str]) -> "Designs":
        """Read 0 in these attributes as "not known", as many catalogues mean it."""
        known = {name: self.frame[name].mask(self.frame[name] == 0) for name in attributes}
        gaps = {name: int((self.frame[name] == 0).sum()) for name in attributes}
        return replace(self, frame=self.frame.assign(**known), gaps=gaps)

    def plain_gaps(self) -> list[str]:
        """The attributes whose zeros can hardly be values. An artifact may well lack a thing."""
        if self.subject.has_makers:
            return []
        return [name for name in self.titles if are_plainly_gaps(self.frame[name].to_numpy(float))]

    def units_column(self, attribute: str) -> str | None:
        """The category that gives an attribute several units, as `height_unit` may for `height`."""
        stem = _VALUE.sub("", attribute).casefold()
        for name in self.categories:
            if (found := _UNIT.fullmatch(name)) and found[1].casefold() == stem:
                units = self.frame.loc[self.frame[attribute].notna(), name].dropna().unique()
                if len({str(unit).strip().casefold() for unit in units} - {""}) > 1:
                    return name
        return None

    def folded(self, by: str, period: str | None) -> "Designs":
        """One design, with the median of each attribute, for a product's variants in a period."""
        frame = self.frame
        names = frame["text"].str.lower().str.strip().str.replace(r"\s+", " ", regex=True)
        keys = names if by in (BY_NAME, BY_MODEL) else frame[by]
        products = pd.DataFrame({"key": keys.map(model_of, "ignore") if by == BY_MODEL else keys})
        periods = make_timeline(frame["time"], period).of_design
        products = products.assign(period=periods, length=names.str.len())
        # The shortest name is the base model's. A design with no key or no time stays alone.
        leads = products.reset_index(names="row").set_axis(frame.index)
        leads = leads.sort_values("length", kind="stable").groupby(["key", "period"])["row"]
        into = leads.transform("first").reindex(frame.index).fillna(frame.index.to_series())
        into = into.astype(np.int64)
        variants = frame[self.attributes].groupby(into)
        folded = frame.loc[variants.size().index].assign(**variants.median())
        more = variants.size() - 1
        folded["text"] = folded["text"].mask(
            more > 0, folded["text"] + " (+" + more.astype("str") + ")"
        )
        return replace(self, frame=folded, folded_into=into)


def model_of(name: str) -> str:
    """A name up to the end of its model number, the longest run of digits: "gtx 1050" of "… ti"."""
    number = max(re.finditer(r"\d{2,}", name), key=lambda run: len(run[0]), default=None)
    return name[: number.end()] if number else name


def from_table(frame: pd.DataFrame) -> Designs:
    """Designs from a table whose columns are named by role."""
    attributes = [name for name in frame if name not in ROLES and frame[name].dtype.kind == "f"]
    if "text" not in frame:
        frame = frame.assign(text=pd.Series(index=frame.index, dtype="str"))
    categories = [str(name) for name in frame if name not in (*ROLES, *attributes)]
    titles = {str(name): title_from(str(name)) for name in attributes}
    return Designs(frame, titles, categories=categories)


def from_study(study: Study) -> Designs:
    """A study's designs by their time, or its participants' artifacts by their order."""
    frame = study.artifacts
    if not study.subject.has_makers:  # with their zeros, and their rows' numbers
        frame = study.all_artifacts
        frame = frame[frame["id"].isin(study.artifacts["id"])] if study.exclusions else frame
    titles = {
        name: study.metrics[name].title for name in study.visible_metrics if frame[name].count()
    }
    if not study.subject.has_makers:
        return Designs(frame, titles, categories=plain_labels(study))
    names = frame["participant"] + " #" + frame["order"].astype("str")
    names += (", " + frame["condition"]).where(frame["condition"] != "", "")
    return Designs(
        frame.assign(time=frame["order"].astype(float), text=names),
        titles,
        study.subject,
        categories=plain_labels(study),
    )


def gaps_of(study: Study, designs: Designs) -> list[str]:
    """The attributes in which 0 is not known: as was answered, or else where that is plain."""
    answers = dict.fromkeys(designs.plain_gaps(), True) | study.setting(ZEROS_ARE_GAPS)
    return [name for name in designs.attributes if answers.get(name)]
