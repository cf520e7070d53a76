"""What a participant's screen is sent. assets/debrief/view.js reads these keys."""

from typing import NotRequired, TypedDict

# Across and down, in per cent of the picture. What lacks a value has no place.
Place = list[float] | None


class BackdropImage(TypedDict):
    images: list[str]
    of_task: list[int | None]  # each task's place in `images`, if the tool made anything for it
    corners: list[Place]


class DeckPicture(TypedDict):
    x: str
    y: str
    places: list[Place]
    values: list[list[str]]
    backdrop: BackdropImage | None
    drafts: NotRequired[list[list[Place]]]


class Draft(TypedDict):
    html: str
    by: str


class Deck(TypedDict, total=False):
    artifacts: list[str]  # as HTML
    drafts: list[list[Draft]]  # of each artifact, if any has some
    sets: list[int]
    tasks: list[int]
    simulated: bool
    pictures: list[DeckPicture]
    version: str


class Example(TypedDict):
    row: int
    html: str
    place: Place
    task: int | None


class ScreenQuestion(TypedDict):
    prompt: str
    at: int | None
    example: Example | None
