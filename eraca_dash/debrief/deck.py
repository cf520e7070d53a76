"""What a participant's screen is sent. assets/debrief/view.js reads these keys."""

from typing import TypedDict

# Across and down, in per cent of the picture. What lacks a value has no place.
Place = list[float] | None


class BackdropImage(TypedDict):
    image: str
    corners: list[Place]


class DeckPicture(TypedDict):
    x: str
    y: str
    places: list[Place]
    values: list[list[str]]
    backdrop: BackdropImage | None


class Deck(TypedDict, total=False):
    artifacts: list[str]  # as HTML
    sets: list[int]
    simulated: bool
    pictures: list[DeckPicture]
    version: str


class Example(TypedDict):
    row: int
    html: str
    place: Place


class ScreenQuestion(TypedDict):
    prompt: str
    at: int | None
    example: Example | None
