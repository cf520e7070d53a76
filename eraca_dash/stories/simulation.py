"""An idea is one phrase from each of four lists. Writers choose evenly; the tool has favourites."""

from collections.abc import Iterator
from random import Random
from typing import TypedDict

SOLO, ASSISTED = "simulated-solo", "simulated-assisted"
IDEAS_EACH = 4  # by one writer, for one prompt

HEROES = (
    "A young inventor", "A brave explorer", "A lonely robot", "A retired judge", "A pastry chef",
    "A runaway bride", "A tax inspector", "An elderly goat", "A jazz drummer", "A night nurse",
    "A failed magician", "A football referee",
)  # fmt: skip
PLACES = {
    "A journey": (
        "crossing an enchanted forest", "sailing to a forgotten island", "on a flight to Mars",
        "on the last bus home", "cycling through a desert", "stuck at an airport",
        "walking a frozen river", "hidden in a freight train", "lost in the sewers",
        "driving a stolen tractor", "climbing a volcano", "on a school trip",
    ),
    "A homecoming": (
        "back in a quiet village", "returning to a ruined castle", "home from the war",
        "at a family wedding", "just out of prison", "clearing a dead aunt's flat",
        "back on the pig farm", "at a class reunion", "leaving hospital at last",
        "reopening the old cinema", "in a flooded suburb", "home for the harvest",
    ),
}  # fmt: skip
EVENTS = (
    "discovers an ancient secret", "finds a mysterious map", "befriends a dragon",
    "is mistaken for a spy", "loses a bet", "inherits nine beehives", "forgets how to read",
    "starts a strike", "falls for a dentist", "swallows a diamond", "is sued by a neighbour",
    "wins the lottery",
)  # fmt: skip
ENDINGS = (
    "learns the meaning of friendship", "saves the world", "finds the courage to dream",
    "opens a laundry", "is never seen again", "blames the weather", "becomes mayor",
    "takes a bitter revenge", "sleeps for a week", "goes bankrupt", "confesses on the radio",
    "adopts a crow",
)  # fmt: skip

# The tool likes each phrase of a list half as much as the one before it.
_LIKING = [0.5**place for place in range(len(HEROES))]


class Suggestion(TypedDict):
    prompt: str
    text: str


class Idea(Suggestion):
    participant: str
    condition: str
    order: int


def suggestions(count: int, seed: int) -> Iterator[Suggestion]:
    """What the tool writes unaided: `count` ideas for each prompt."""
    chance = Random(f"tool {seed}")
    for prompt in PLACES:
        for _ in range(count):
            yield {"prompt": prompt, "text": _idea(chance, prompt, reliance=1)}


def ideas(writers: int, reliance: float, seed: int) -> Iterator[Idea]:
    """Each writer answers one prompt alone and one with the tool.

    With the tool, a writer leaves each phrase to it with the chance `reliance`. Every four writers
    take the four orders of prompts and conditions, so that neither can pass for the tool's effect.
    """
    chance = Random(f"writers {seed}")
    for writer in range(writers):
        prompts = list(PLACES)[:: -1 if writer % 2 else 1]
        conditions = [SOLO, ASSISTED][:: -1 if writer // 2 % 2 else 1]
        for turn in range(2 * IDEAS_EACH):
            prompt, condition = prompts[turn // IDEAS_EACH], conditions[turn // IDEAS_EACH]
            yield {
                "participant": f"Simulated {writer + 1}",
                "condition": condition,
                "prompt": prompt,
                "order": turn + 1,
                "text": _idea(chance, prompt, reliance if condition == ASSISTED else 0),
            }


def _idea(chance: Random, prompt: str, reliance: float) -> str:
    hero, place, event, ending = (
        chance.choices(phrases, _LIKING if chance.random() < reliance else None)[0]
        for phrases in (HEROES, PLACES[prompt], EVENTS, ENDINGS)
    )
    return f"{hero}, {place}, {event} and {ending}."
