"""Between a scene as it is logged, by ids and names, and as a screen has it, by positions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from eraca_dash.debrief.figures import Debrief
from eraca_dash.debrief.scenes import Scene


def on_screen(debrief: Debrief, scene: Scene) -> dict[str, Any]:
    at, pair = _positions(debrief, scene)
    pictures = debrief.pictures
    row = -1 if scene.example_is_gone(debrief.study) else scene.example
    return {
        "at": at,
        "pair": pair,
        "backdrop": scene.backdrop,
        "path": scene.path,
        "question": scene.question,
        "prompt": scene.prompt,
        "example": debrief.example(pictures[pair], row) if pictures else None,
    }


def changed_scene(debrief: Debrief, scene: Scene, changes: Mapping[str, Any]) -> Scene:
    """`changes` has some of the keys of `on_screen`, with a row's number for `example`."""
    rest = dict(changes)
    rest.setdefault("example", -1 if scene.example_is_gone(debrief.study) else scene.example)
    rest["example_of"] = debrief.backdrop_hash if rest["example"] >= 0 else ""
    at, pair = _positions(debrief, scene)
    at = rest.pop("at", at) % len(debrief.ids)
    pair = rest.pop("pair", pair)
    if debrief.pictures:
        picture = debrief.pictures[pair % len(debrief.pictures)]
        rest |= {"x": picture.x, "y": picture.y}
    return replace(scene, artifact=debrief.ids[at], number=at + 1, **rest)


def _positions(debrief: Debrief, scene: Scene) -> tuple[int, int]:
    """Where the scene's artifact and picture are now; the first, if they are gone."""
    pairs = [(picture.x, picture.y) for picture in debrief.pictures]
    return (
        debrief.ids.index(scene.artifact) if scene.artifact in debrief.ids else 0,
        pairs.index((scene.x, scene.y)) if (scene.x, scene.y) in pairs else 0,
    )
