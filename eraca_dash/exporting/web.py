"""The header's Export and Saved views dialogs, which assets/exporting/export.js drives."""

import json
import tempfile
import threading
from dataclasses import replace

from flask import Response, abort, request, send_file

from eraca_dash.exporting.api import ExportRequest, figure_sheet, write_export
from eraca_dash.exporting.disclosure import names_in_content, withheld_metrics
from eraca_dash.exporting.sheets import to_json
from eraca_dash.exporting.views import PRINT, save_view
from eraca_dash.features import VIEWS
from eraca_dash.kinds.registry import plain_labels
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study
from eraca_dash.study.views import LONGEST_CAPTION, LONGEST_NAME, delete_view, saved_views

# Each may hold a browser or a whole report in memory.
_FILES_AT_ONCE = 2


def tool(site: Site, study: Study, state: ViewState) -> Html:
    content = template(
        "exporting/dialogs.html",
        study=study,
        drawable=state.page in VIEWS,
        labels=plain_labels(study),
        may_edit=site.may_edit(study),
        longest_name=LONGEST_NAME,
        longest_caption=LONGEST_CAPTION,
    )
    return Html(content, className="row export-tools")


def register(site: Site) -> None:
    server, turns = site.app.server, threading.Semaphore(_FILES_AT_ONCE)

    @server.post("/export/sheet")
    def export_sheet() -> Response:
        """A figure for the visitor's own browser to lay out, as a preview, an SVG or a PNG."""
        sheet = figure_sheet(_study(site), _export_request(), replace(PRINT, cached=site.cache))
        return Response(to_json(sheet), mimetype="application/json")

    @server.post("/export/file")
    def export_file() -> Response:
        study, wanted = _study(site), _export_request()
        file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
        with turns:
            notices = write_export(study, wanted, file)
        file.seek(0)
        response = send_file(file, as_attachment=True, download_name=f"export{wanted.suffix}")
        response.headers["X-Notices"] = json.dumps(notices[:5])
        return response

    @server.post("/export/withheld")
    def list_withheld() -> Response:
        study = _study(site)
        metrics = [study.metrics[name] for name in withheld_metrics(study)]
        return Response(template("exporting/withheld.html", metrics=metrics))

    @server.post("/export/naming")
    def list_naming() -> Response:
        lines = names_in_content(_study(site))
        return Response(template("exporting/naming.html", lines=lines))

    @server.post("/export/views")
    def change_views() -> Response:
        """Save or delete a view, or with neither only list them."""
        form = request.form
        study = _study(site, edit="name" in form or "delete" in form)
        if "name" in form:
            link, caption = "#" + form.get("here", ""), form.get("caption", "")
            save_view(study, form["name"], link, caption=caption, replace="replace" in form)
        if "delete" in form:
            delete_view(study, form["delete"])
        listed = template(
            "exporting/views.html",
            views=saved_views(study),
            start=ViewState(study=study.name).link(),
            may_edit=site.may_edit(study),
            choosing="choosing" in form,
        )
        return Response(listed)


def _study(site: Site, *, edit: bool = False) -> Study:
    # A form on another site can post here, but cannot add a header.
    if "X-Requested-With" not in request.headers:
        abort(403)
    return site.study(request.form.get("here"), edit=edit)


def _export_request() -> ExportRequest:
    form = request.form
    return ExportRequest(
        form.get("suffix", ""),
        form.getlist("view"),
        form.get("width"),
        names={"names": True, "codes": False}.get(form.get("people", "")),
        content="content" in form,
        labels=form.getlist("labels"),
        metrics=form.getlist("metrics"),
        answers=form.getlist("answers"),
    )
