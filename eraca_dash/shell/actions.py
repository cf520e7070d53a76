"""How a page changes something: a control with `data-post` (see assets/ask.js) calls an action.

Dash's callbacks only read.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace

from flask import abort, request

from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study

Fields = Mapping[str, str]
"""What the control sent, and the view's fragment as "here". A field that is missing is ""."""


@dataclass(frozen=True)
class Done:
    message: str = ""
    link: str = ""  # the view to go to
    revision: str = ""  # of the study, so that the page draws it again


Action = Callable[[Fields], Done]
StudyAction = Callable[[Study, Fields], Done]


def sent_fields() -> Fields:
    sent = request.get_json()
    if not isinstance(sent, dict) or not all(isinstance(it, str) for it in sent.values()):
        abort(400)
    return defaultdict(str, sent)


def action(site: Site, path: str) -> Callable[[Action], None]:
    """Answer `data-post="path"`. The action checks the visitor's rights itself."""

    def add(act: Action) -> None:
        def answer() -> dict[str, str]:
            return asdict(act(sent_fields()))

        site.app.server.add_url_rule(f"/{path}", path, answer, methods=["POST"])

    return add


def study_action(site: Site, path: str) -> Callable[[StudyAction], None]:
    """An `action` on the view's study, which only its editors reach."""

    def add(act: StudyAction) -> None:
        @action(site, path)
        def change(fields: Fields) -> Done:
            study = site.study(fields["here"], edit=True)
            return replace(act(study, fields), revision=study.revision)

    return add
