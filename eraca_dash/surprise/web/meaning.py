"""What the data mean: which zeros are gaps, and which designs are left out.

An editor's answers belong to the study. A viewer's stay in the address, which outranks them.
"""

from dataclasses import replace
from typing import Any

from markupsafe import Markup

from eraca_dash.shell.actions import Done, Fields, study_action
from eraca_dash.shell.components import template
from eraca_dash.shell.site import Site
from eraca_dash.study.artifacts import exclude, include
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.study import Study
from eraca_dash.study.zeros import ZEROS_ARE_GAPS
from eraca_dash.surprise.state import SurpriseState, stored_designs, zeros_unknown


def register_actions(site: Site) -> None:
    @study_action(site, "surprise/zeros")
    def answer(study: Study, fields: Fields) -> Done:
        name, are_gaps = study.metric(fields["attribute"]).name, bool(fields["checked"])
        with study.write() as db:
            put_setting(db, ZEROS_ARE_GAPS, get_setting(db, ZEROS_ARE_GAPS) | {name: are_gaps})
        state = SurpriseState.parse(fields["here"])
        plain = replace(state, **_without_override(state, name))
        return Done(link=plain.link() if plain != state else "")

    @study_action(site, "surprise/exclude")
    def leave_out(study: Study, fields: Fields) -> Done:
        # No methods paragraph reports a catalogue's exclusions, so their reason may be left out.
        reason = fields["reason"].strip() or ("" if study.subject.has_makers else "No reason given")
        for design in fields["designs"].split():
            exclude(study, reason=reason, artifact=design)
        return Done()

    @study_action(site, "surprise/include")
    def put_back(study: Study, fields: Fields) -> Done:
        include(study, artifact=fields["design"])
        return Done()


def meaning(study: Study, state: SurpriseState, may_edit: bool) -> Markup:
    """The sidebar's list of zeros and of excluded designs."""
    designs, unknown = stored_designs(study), zeros_unknown(study, state)
    frame, everything = designs.frame, study.all_artifacts
    with_zeros = [] if study.subject.has_makers else designs.attributes
    in_study = [each.artifact for each in study.exclusions if each.artifact]
    is_out = everything["id"].isin([*in_study, *state.excluded])
    return template(
        "surprise/meaning.html",
        zeros={
            name: (
                designs.titles[name],
                name in unknown,
                override(state, name, name not in unknown),
            )
            for name in with_zeros
            if frame[name].min() == 0
        },
        names=everything.loc[is_out].set_index("id")["text"].fillna("").to_dict(),
        state=state,
        may_edit=may_edit,
    )


def override(state: SurpriseState, name: str, are_gaps: bool) -> dict[str, tuple[str, ...]]:
    """The change of address that reads this attribute's zeros so."""
    changes = _without_override(state, name)
    changes["no_zeros" if are_gaps else "zeros"] += (name,)
    return changes


def _without_override(state: SurpriseState, name: str) -> dict[str, Any]:
    fields = {"no_zeros": state.no_zeros, "zeros": state.zeros}
    return {field: tuple(each for each in names if each != name) for field, names in fields.items()}
