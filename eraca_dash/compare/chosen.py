"""The tests that a view of Compare shows, on the screen and in a report alike."""

from typing import cast

from eraca_dash.compare import conditions, corpus, groups, ranking
from eraca_dash.compare.state import CompareState
from eraca_dash.findings import Findings
from eraca_dash.plotting.canvas import Cached
from eraca_dash.study.study import Study


def chosen_sentences(
    study: Study, state: CompareState, findings: Findings, cached: Cached
) -> list[str]:
    if state.subject == "corpus":
        return ranking.sentences(cast(corpus.Result, findings))
    if state.subject != "groups":
        return conditions.sentences_of(cast(conditions.Result, findings)["conditions"])
    tests = chosen_pair(study, state, cast(groups.Result, findings), cached)
    return [test["sentence"] for test in tests]


def chosen_pair(
    study: Study, state: CompareState, findings: groups.Result, cached: Cached
) -> list[groups.GroupTest]:
    """The test of A against B: a planned one, or else one made on request."""
    backdrop, pair = study.backdrop, (state.a, state.b)
    planned = [test for test in findings["groups"] if {test["a"], test["b"]} == set(pair)]
    planned = [test if test["a"] == state.a else _turned(test) for test in planned]
    if any(test["metrics"] for test in planned) or state.a == state.b or backdrop is None:
        return planned
    metrics = findings["metrics"]
    tests = cached(
        repr(("group test", backdrop.hash, metrics, pair)),
        lambda: groups.compare_groups(backdrop, metrics, [pair], findings["seed"]),
    )
    if planned and tests:  # one of many, which has its corrected p but not yet its metrics
        tests = [planned[0] | {"metrics": tests[0]["metrics"]}]
    titles = findings["titles"]
    return [
        test | {"sentence": groups.group_sentence(test, titles, planned=bool(planned))}
        for test in tests
    ]


def _turned(test: groups.GroupTest) -> groups.GroupTest:
    """With A and B exchanged, so that its shifts have the signs of the difference map."""
    turned = test.copy()
    turned["a"], turned["b"] = test["b"], test["a"]
    turned["rows_a"], turned["rows_b"] = test["rows_b"], test["rows_a"]
    turned["metrics"] = [each.copy() for each in test["metrics"]]
    for each in turned["metrics"]:
        each["mean_a"], each["mean_b"] = each["mean_b"], each["mean_a"]
        each["shift"] = each["shift"] and -each["shift"]
    return turned
