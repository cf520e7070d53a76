"""Between a scene as it is logged, by ids and names, and as a screen has it, by positions."""

from dataclasses import replace
from typing import TypedDict

from eraca_dash.debrief.deck import Example
from eraca_dash.debrief.figures import Debrief
from eraca_dash.debrief.scenes import Scene


class _Controls(TypedDict, total=False):
    at: int
    pair: int
    backdrop: bool
    path: bool
    draft: int
    question: int
    prompt: str


class ScreenScene(_Controls):
    example: Example | None


class SceneChanges(_Controls, total=False):
    example: int  # a row of the backdrop, or -1


def on_screen(debrief: Debrief, scene: Scene) -> ScreenScene:
    at, pair = _positions(debrief, scene)
    pictures, row = debrief.pictures, scene.example_row(debrief.study)
    return {
        "at": at,
        "pair": pair,
        "backdrop": scene.backdrop,
        "path": scene.path,
        "draft": min(scene.draft, debrief.draft_count(at)),
        "question": scene.question,
        "prompt": scene.prompt,
        "example": debrief.example(pictures[pair], row) if pictures else None,
    }


def changed_scene(debrief: Debrief, scene: Scene, changes: SceneChanges) -> Scene:
    at, pair = _positions(debrief, scene)
    at = changes.get("at", at) % len(debrief.ids)
    row = changes.get("example", scene.example_row(debrief.study))
    if debrief.pictures:
        picture = debrief.pictures[changes.get("pair", pair) % len(debrief.pictures)]
        scene = replace(scene, x=picture.x, y=picture.y)
    draft = changes.get("draft", scene.draft if debrief.ids[at] == scene.artifact else 0)
    return replace(
        scene,
        artifact=debrief.ids[at],
        number=at + 1,
        backdrop=changes.get("backdrop", scene.backdrop),
        path=changes.get("path", scene.path),
        draft=max(0, min(draft, debrief.draft_count(at))),
        question=changes.get("question", scene.question),
        prompt=changes.get("prompt", scene.prompt),
        example=row,
        example_of=debrief.backdrop_hash if row >= 0 else "",
    )


def _positions(debrief: Debrief, scene: Scene) -> tuple[int, int]:
    """Where the scene's artifact and picture are now; the first, if they are gone."""
    pairs = [(picture.x, picture.y) for picture in debrief.pictures]
    return (
        debrief.ids.index(scene.artifact) if scene.artifact in debrief.ids else 0,
        pairs.index((scene.x, scene.y)) if (scene.x, scene.y) in pairs else 0,
    )
