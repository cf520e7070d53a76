"""Import in the browser: a page of its own, with routes that stream files to disk."""

from pathlib import Path
from urllib.parse import unquote

from flask import Blueprint, copy_current_request_context, render_template, request
from flask.typing import ResponseReturnValue

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.options import READINGS, ROLES_OF, SINGLE_ROLES
from eraca_dash.importing.reader.report import Report, stored_message
from eraca_dash.importing.uploads import Job, Status, Upload, find_upload, start_upload
from eraca_dash.importing.web.choices import Choices, sent_choices
from eraca_dash.importing.web.wording import FIELDS, in_page_words
from eraca_dash.kinds.registry import COLUMN_KINDS
from eraca_dash.plotting.view import ViewState
from eraca_dash.progress import Progress
from eraca_dash.shell.access import takes_uploads
from eraca_dash.shell.new_studies import check_may_create, new_study_folder
from eraca_dash.shell.site import Site
from eraca_dash.study.import_reports import REPORTS, StoredReport
from eraca_dash.study.study import Study

_ROLE_TITLES = {"ignore": "Leave out"} | {name: kind.title for name, kind in COLUMN_KINDS.items()}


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
            readings={name: words.capitalize() for name, words in READINGS.items()},
        )

    @routes.post("/start")
    def start() -> ResponseReturnValue:
        _target(site, sent_choices().study)
        return {"token": start_upload(home, site.access.user_name or "")}

    @routes.post("/room")
    def room() -> ResponseReturnValue:
        sent = sent_choices()
        upload().check_room(sent.files, sent.size)
        return {}

    @routes.put("/file")
    @takes_uploads
    def receive() -> ResponseReturnValue:
        table, name = request.headers.get("X-Table", ""), request.headers.get("X-Name", "")
        upload().receive(table, unquote(name), request.stream, request.content_length or 0)
        return "", 204

    @routes.post("/remove")
    def remove() -> ResponseReturnValue:
        sent = sent_choices()
        upload().remove(sent.table, sent.name)
        return {}

    @routes.post("/preview")
    def preview() -> ResponseReturnValue:
        from eraca_dash.importing.preview import preview_import
        from eraca_dash.study.changes import ChangeOptions

        sent = sent_choices()
        study = _target(site, sent.study)
        wishes = ChangeOptions(as_new=sent.as_new, readmit=list(map(str, sent.readmit)))
        found = preview_import(_tables(upload(), sent), sent.read_options(), study, wishes)
        error = in_page_words(found.error.message) if found.error else ""
        html = render_template(
            "importing/preview.html",
            **vars(found) | {"error": error},
            roles=ROLES_OF,
            role_titles=_ROLE_TITLES,
            wishes=wishes,
            is_addition=study is not None,
        )
        options = found.error.message.options if found.error else []
        # Raw files' names are often all that says who made them, so that field must not be missed.
        notices = map(stored_message, found.report["notices"])
        if any("pattern" in notice.options for notice in notices):
            options.append("pattern")
        return {
            "html": html,
            "error": error,
            "options": options,
            "takes_legend": not study and _holds_levels(found.report),
            "problems": _problems(found.report),
        }

    @routes.post("/run")
    def run() -> ResponseReturnValue:
        files, sent = upload(), sent_choices()
        job = _job(site, _tables(files, sent), sent)
        # The job outlives the request, and still needs to know whose study it makes.
        files.run(copy_current_request_context(job), in_page_words)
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


def _job(site: Site, tables: dict[str, Path], sent: Choices) -> Job:
    from eraca_dash.importing.api import add_artifacts, import_study

    target, options = _target(site, sent.study), vars(sent.read_options())
    folder = target.folder if target else new_study_folder(site, sent.name)

    def job(progress: Progress) -> Status:
        if target:
            study = Study(folder)
            added = add_artifacts(
                study,
                [*tables.values()],
                yes=lambda summary: summary.digest == sent.agreed,
                as_new=sent.as_new,
                readmit=list(map(str, sent.readmit)),
                progress=progress,
                **options,
            )
            if not (added.ids or added.changed or added.removed):
                raise EracaError("Nothing was added: the study already has all of these rows.")
        else:
            options.update(tables, legend=sent.read_legend())
            study = import_study(folder, method=sent.method, progress=progress, **options)
            site.access.grant_creator(study)
        reports = study.setting(REPORTS)  # A deposit has none.
        report = reports[-1] if reports else Report().to_json()
        url = site.settings.prefix + _link(study)
        html = render_template("importing/done.html", report=report, url=url)
        return Status(url=url, html=html, problems=_problems(report))

    return job


def _link(study: Study | None) -> str:
    return (ViewState(study=study.name) if study else ViewState(page="home")).link()


def _holds_levels(report: StoredReport) -> bool:
    roles = {column["role"] for table in report["tables"] for column in table["columns"]}
    return any(kind.has_legend for name, kind in COLUMN_KINDS.items() if name in roles)


def _problems(report: StoredReport) -> int:
    return len(report["notices"]) + report["ruined"]


def _tables(upload: Upload, sent: Choices) -> dict[str, Path]:
    if tables := {name: folder for name, folder in upload.tables().items() if name in sent.tables}:
        return tables
    raise EracaError("Add a file first.")
