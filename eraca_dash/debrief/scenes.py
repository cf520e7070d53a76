"""What a debrief shows at one moment, by ids and names that outlast changes to the study."""

import json
from dataclasses import asdict, dataclass

from eraca_dash.study.study import Study


@dataclass(frozen=True)
class Scene:
    """The default is the opening: the person's artifacts alone."""

    artifact: str = ""
    number: int = 1  # of the artifact, as the screen counts them
    x: str = ""
    y: str = ""
    backdrop: bool = False
    path: bool = False
    draft: int = 0  # which of the artifact's drafts, from 1; with 0 they are not shown
    question: int = -1  # its place among the questions on offer
    prompt: str = ""
    example: int = -1  # a row of the backdrop that is shown in the artifact's place
    example_of: str = ""  # that backdrop's hash; if empty, the backdrop has not changed since

    def example_row(self, study: Study) -> int:
        """The backdrop's row on show, or -1 if there is none or the backdrop was replaced."""
        same = study.backdrop and self.example_of in ("", study.backdrop.hash)
        return self.example if same else -1

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Scene":
        return cls(**json.loads(text))
