"""A corpus: artifacts made under none of a backdrop's several groups, such as a game's levels."""

from eraca_dash.study.study import Study, remembered


@remembered()
def has_corpus(study: Study) -> bool:
    groups = list(study.backdrop.groups) if study.backdrop else []
    made_under = study.artifacts["group"]
    return len(groups) > 1 and len(made_under) > 0 and not made_under.isin(groups).any()


def is_about_generators(study: Study) -> bool:
    """Whether it has a corpus and no people to ask about."""
    return has_corpus(study) and study.all_artifacts["participant"].nunique() <= 1


def opening_page(study: Study) -> str:
    return "compare" if is_about_generators(study) else study.subject.opening_page
