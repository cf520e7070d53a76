"""Our styles and scripts use nothing that the README's oldest browsers lack, by MDN's table.

A script's method is judged by its name alone, so one that shares its name with an older method
gets through.
"""

import re
import sys
from pathlib import Path

import orjson
import pytest
import tinycss2

from eraca_dash.plotting.theme import css_variables

ROOT = Path(__file__).parent.parent
TABLE = Path(sys.prefix) / "node_modules/@mdn/browser-compat-data/data.json"
OLDEST = {"safari": 16.4, "safari_ios": 16.4, "firefox": 121, "chrome": 111}
# A browser that lacks one of these only looks a little plainer.
COSMETIC = {
    "scrollbar-width",
    "forced-color-adjust",
    "cursor",
    "resize",
    "field-sizing",
    "break-after",
}
# What the table knows by a description, and not by a name.
NEW_IDIOMS = {
    "two-argument has or delete": r"\.(has|delete)\([^()]*,",
    "a static method of Iterator": r"\bIterator\.",
    "an iterator's helper": r"\.(keys|values|entries)\(\)\.(map|filter|find|some|every|toArray)\(",
    "a using declaration": r"\busing \w+ =",
    "import attributes": r"\bwith \{ ?type:",
    "a pattern's v flag or modifier": r"/[gimsy]*v[gimsy]*[.,;)]|\(\?[ims-]+:",
}


@pytest.fixture(scope="module")
def table():
    if not TABLE.exists():
        pytest.skip("MDN's table is not installed: run tests/install-programs")
    return orjson.loads(TABLE.read_bytes())


def is_supported(feature, prefixes=(None,)):
    def has(browser, oldest):
        ways = feature["__compat"]["support"][browser]
        return any(
            way.get("prefix") in prefixes
            and not way.keys() & {"flags", "alternative_name"}
            and version(way["version_added"]) <= oldest < version(way.get("version_removed"))
            for way in (ways if isinstance(ways, list) else [ways])
        )

    return all(has(browser, oldest) for browser, oldest in OLDEST.items())


def version(text):
    return float(text.lstrip("≤")) if text and text != "preview" else float("inf")


def features(branch):
    for name, feature in branch.items():
        if name != "__compat":
            if "__compat" in feature:
                yield name, feature
            yield from features(feature)


def never_supported(named):
    """The names that are too new in every meaning that they have."""
    verdicts = {}
    for name, feature in named:
        verdicts[name] = verdicts.get(name, False) or is_supported(feature)
    return {name for name, supported in verdicts.items() if not supported}


def flattened(tokens):
    for token in tokens:
        yield token
        yield from flattened(getattr(token, "arguments", None) or getattr(token, "content", []))


@pytest.fixture(scope="module")
def too_new_in_css(table):
    css = table["css"]
    functions = never_supported(features(css["types"]))
    selectors = never_supported(features(css["selectors"]))

    def in_declaration(declaration, siblings):
        name, tokens = declaration.lower_name, list(flattened(declaration.value))
        known = css["properties"].get(name)
        if name in COSMETIC:
            return
        if known and not is_supported(
            known, [None, *["-webkit-"] * (f"-webkit-{name}" in siblings)]
        ):
            yield name
        words = [token.lower_value for token in tokens if token.type == "ident"]
        if known and is_supported(known):
            yield from (
                f"{name}: {word}"
                for word in words
                if word in known and not is_supported(known[word])
            )
        for token in tokens:
            called = getattr(token, "lower_name", None) or getattr(token, "lower_unit", None)
            if called in functions:
                yield called

    def in_block(content, inside_a_rule=False):
        nodes = tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True)
        siblings = {node.lower_name for node in nodes if node.type == "declaration"}
        for node in nodes:
            if node.type == "declaration":
                yield from in_declaration(node, siblings)
                continue
            if inside_a_rule:
                yield "nesting"
            if node.type == "at-rule" and not is_supported(css["at-rules"][node.lower_at_keyword]):
                yield f"@{node.lower_at_keyword}"
            if node.type == "qualified-rule":
                pseudo = re.findall(r":([a-z][\w-]*)", tinycss2.serialize(node.prelude))
                yield from (f":{name}" for name in pseudo if name in selectors)
            yield from in_block(node.content or [], node.type == "qualified-rule")

    return lambda text: sorted(set(in_block(text)))


@pytest.fixture(scope="module")
def too_new_in_script(table):
    owners = table["api"] | table["javascript"]["builtins"]
    members = [
        (name.removesuffix("_static"), feature)
        for owner in owners.values()
        for name, feature in features(owner)
    ]
    defined = r"(?:function |const |let |eraca\.|^\s*(?:async )?)(\w+)(?: =|\(.*\) \{)"
    ours = {name for _, text in sources("js", "script") for name in re.findall(defined, text, re.M)}
    methods, globals_ = never_supported(members) - ours, never_supported(owners.items()) - ours

    def find(text):
        text = re.sub(r"(^|\s)//.*", "", text)
        for owner, name in re.findall(r"\b([A-Z]\w+)\.(\w+)", text):
            known = owners.get(owner, {})
            feature = known.get(f"{name}_static") or known.get(name)
            if feature and not is_supported(feature):
                yield f"{owner}.{name}"
        yield from set(re.findall(r"(?<!Plotly\.Plots)\.(\w+)\(", text)) & methods
        yield from set(re.findall(r"(?<![.\w])(?:new )?(\w+)[(.]", text)) & globals_
        yield from (name for name, idiom in NEW_IDIOMS.items() if re.search(idiom, text))

    return lambda text: sorted(set(find(text)))


def sources(suffix, tag):
    """The files of one language, and what templates hold of it."""
    for folder in ("assets", "eraca_dash"):
        for path in (ROOT / folder).rglob(f"*.{suffix}"):
            yield path.name, path.read_text("utf-8")
        for path in (ROOT / folder).rglob("*.html"):
            text = re.sub(r"\{\{.*?\}\}|\{%.*?%\}", "", path.read_text("utf-8"))
            yield path.name, "\n".join(re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", text, re.S))


def test_styles(too_new_in_css):
    styles = [*sources("css", "style"), ("theme.py", css_variables())]
    found = [(name, new) for name, text in styles if (new := too_new_in_css(text))]
    assert not found, str(found)


def test_scripts(too_new_in_script):
    scripts = sources("js", "script")
    found = [(name, new) for name, text in scripts if (new := too_new_in_script(text))]
    assert not found, str(found)


@pytest.mark.parametrize(
    ("style", "found"),
    [
        ("p { --ink: light-dark(red, blue) }", ["light-dark"]),
        ("@media print { p { user-select: none } }", ["user-select"]),
        ("p { -webkit-user-select: none; user-select: none }", []),
        ("p { text-decoration: underline wavy }", ["text-decoration: wavy"]),
        ("p { a { color: red } }", ["nesting"]),
        ("p:popover-open { height: 2rcap }", [":popover-open", "rcap"]),
        ("@starting-style { p { opacity: 0 } }", ["@starting-style"]),
    ],
)
def test_the_audit_knows_new_styles(too_new_in_css, style, found):
    assert too_new_in_css(style) == found


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("view.has(field, value)", "two-argument has or delete"),
        ("Object.groupBy(rows, key)", "Object.groupBy"),
        ("AbortSignal.any(signals)", "AbortSignal.any"),
        ("chosen.isSubsetOf(all)", "isSubsetOf"),
        ("menu.showPopover()", "showPopover"),
        ("Temporal.Now.instant()", "Temporal"),
    ],
)
def test_the_audit_knows_new_scripts(too_new_in_script, script, found):
    assert found in too_new_in_script(script)


def test_the_readme_names_these_browsers():
    stated = "Safari and iPadOS {safari}, Firefox {firefox} and Chrome or Edge {chrome}"
    assert stated.format(**OLDEST) in " ".join((ROOT / "README.md").read_text("utf-8").split())
