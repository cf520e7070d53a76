"""Import in the browser: a page of its own, with routes that stream files to disk."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from flask import Blueprint, copy_current_request_context, render_template, request
from flask.typing import ResponseReturnValue

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.options import ROLES_OF, SINGLE_ROLES, ReadOptions
from eraca_dash.importing.reader.report import stored_message
from eraca_dash.importing.uploads import Upload, find_upload, start_upload
from eraca_dash.importing.web.wording import FIELDS, in_page_words
from eraca_dash.kinds.registry import COLUMN_KINDS
from eraca_dash.plotting.view import ViewState
from eraca_dash.progress import Progress
from eraca_dash.shell.access import takes_uploads
from eraca_dash.shell.new_studies import check_may_create, new_study_folder
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study

Tables = dict[str, Any]

_MOST_JSON_BYTES = 1 << 20
_ROLE_TITLES = {"ignore": "Leave out"} | {name: kind.title for name, kind in COLUMN_KINDS.items()}
# Never `images`, `metrics` or the like: a visitor names no path and no code on the server.
_TEXT_OPTIONS = (
    *("participant", "order", "condition", "group"),
    *("decimal", "dates", "separator", "encoding", "sheet"),
)


def register(site: Site) -> None:
    routes = Blueprint("importing", __name__, url_prefix="/import")
    routes.add_app_template_filter(lambda stored: in_page_words(stored_message(stored)), "worded")
    home = site.settings.home / "uploads"

    def upload() -> Upload:
        return find_upload(home, request.headers.get("X-Upload", ""), site.access.user_name or "")

    @routes.get("")
    def page() -> str:
        study = _target(site, request.args.get("study"))
        return render_template(
            "importing/page.html",
            study=study,
            back=site.settings.prefix + _link(study),
            prefix=site.settings.prefix,
            single_roles=SINGLE_ROLES,
            fields=FIELDS,
        )

    @routes.post("/start")
    def start() -> ResponseReturnValue:
        _target(site, _asked("study", str))
        return {"token": start_upload(home, site.access.user_name or "")}

    @routes.post("/room")
    def room() -> ResponseReturnValue:
        upload().check_room(_asked("files", int), _asked("size", int))
        return {}

    @routes.put("/file")
    @takes_uploads
    def receive() -> ResponseReturnValue:
        table, name = request.headers.get("X-Table", ""), request.headers.get("X-Name", "")
        upload().receive(table, unquote(name), request.stream, request.content_length or 0)
        return "", 204

    @routes.post("/remove")
    def remove() -> ResponseReturnValue:
        upload().remove(_asked("table", str), _asked("name", str))
        return {}

    @routes.post("/preview")
    def preview() -> ResponseReturnValue:
        from eraca_dash.importing.preview import preview_import
        from eraca_dash.study.changes import ChangeOptions

        study = _target(site, _asked("study", str))
        wishes = ChangeOptions(as_new=_asked("as_new", bool), readmit=_readmitted())
        found = preview_import(_tables(upload()), ReadOptions(**_options()), study, wishes)
        error = in_page_words(found.error.message) if found.error else ""
        html = render_template(
            "importing/preview.html",
            **vars(found) | {"error": error},
            roles=ROLES_OF,
            role_titles=_ROLE_TITLES,
            wishes=wishes,
        )
        options = found.error.message.options if found.error else []
        return {
            "html": html,
            "error": error,
            "options": options,
            "problems": _problems(found.report),
        }

    @routes.post("/run")
    def run() -> ResponseReturnValue:
        files = upload()
        # The job outlives the request, and still needs to know whose study it makes.
        files.run(copy_current_request_context(_job(site, _tables(files))), in_page_words)
        return files.status()

    @routes.post("/status")
    def status() -> ResponseReturnValue:
        return upload().status()

    @routes.post("/cancel")
    def cancel() -> ResponseReturnValue:
        upload().cancel()
        return {}

    @routes.post("/discard")
    def discard() -> ResponseReturnValue:
        upload().discard()
        return {}

    site.app.server.register_blueprint(routes)


def _target(site: Site, name: str | None) -> Study | None:
    """The study that is added to, or None for a new one, if this visitor may do that."""
    if name:
        return site.study_named(name, edit=True)
    check_may_create(site)
    return None


def _job(site: Site, tables: Tables) -> Callable[[Progress], dict[str, Any]]:
    from eraca_dash.importing.api import add_artifacts, import_study
    from eraca_dash.study.import_reports import REPORTS

    target, options = _target(site, _asked("study", str)), _options()
    folder = target.folder if target else new_study_folder(site, _asked("name", str))
    method = _asked("method", str) or "unknown"
    agreed, as_new, readmit = _asked("agreed", str), _asked("as_new", bool), _readmitted()

    def job(progress: Progress) -> dict[str, Any]:
        if target:
            study = Study(folder)
            added = add_artifacts(
                study,
                [*tables.values()],
                yes=lambda summary: summary.digest == agreed,
                as_new=as_new,
                readmit=readmit,
                progress=progress,
                **options,
            )
            if not (added.ids or added.changed or added.removed):
                raise EracaError("Nothing was added: the study already has all of these rows.")
        else:
            study = import_study(folder, method=method, progress=progress, **tables, **options)
            site.access.grant_creator(study)
        report = (study.setting(REPORTS) or [{}])[-1]
        url = site.settings.prefix + _link(study)
        html = render_template("importing/done.html", report=report, url=url)
        return {"state": "done", "url": url, "html": html, "problems": _problems(report)}

    return job


def _readmitted() -> list[str]:
    return list(map(str, _asked("readmit", list)))


def _link(study: Study | None) -> str:
    return (ViewState(study=study.name) if study else ViewState(page="home")).link()


def _problems(report: dict[str, Any]) -> int:
    return len(report.get("notices", ())) + int(report.get("ruined", 0))


def _asked(field: str, kind: type) -> Any:
    request.max_content_length = _MOST_JSON_BYTES
    body = request.get_json()
    value = body.get(field) or kind() if isinstance(body, dict) else None
    if not isinstance(value, kind):
        raise EracaError("This page is out of date. Reload it, then try again.")
    return value


def _tables(upload: Upload) -> Tables:
    shown = _asked("tables", list)
    if tables := {name: folder for name, folder in upload.tables().items() if name in shown}:
        return tables
    raise EracaError("Add a file first.")


def _options() -> dict[str, Any]:
    typed = {name: str(value).strip() for name, value in _asked("options", dict).items()}
    options: dict[str, Any] = {name: typed[name] for name in _TEXT_OPTIONS if typed.get(name)}
    for name, separator in (("missing", ";"), ("names", ",")):
        options[name] = [
            part.strip() for part in typed.get(name, "").split(separator) if part.strip()
        ]
    if typed.get("header", "").isdecimal():
        options["header"] = int(typed["header"])
    return options | {"roles": _asked("roles", dict)}
