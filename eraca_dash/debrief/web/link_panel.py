"""The researcher's list of participants' links, for any page: make one, see them, revoke one."""

from dataclasses import asdict
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from eraca_dash.debrief.web.participants import link_url, sent
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.origin import is_loopback
from eraca_dash.shell.site import Site
from eraca_dash.study.links import (
    DEFAULT_HOURS,
    conditions_in_use,
    create_link,
    list_links,
    revoke_link,
)
from eraca_dash.study.study import Study

_LIFETIMES = {2: "2 hours", 24: "1 day", 168: "1 week", 720: "30 days"}


def links_panel(site: Site, study: Study, purpose: str) -> Html:
    return Html(links_markup(site, study, purpose))


def links_markup(site: Site, study: Study, purpose: str, participant: str = "") -> Markup:
    """With a `participant`, it is about that person alone. assets/debrief/links.js runs it."""
    return template(
        "debrief/links.html",
        url=f"{site.settings.prefix}links?{urlencode({'study': study.name, 'purpose': purpose})}",
        purpose=purpose,
        participant=participant,
        may_edit=site.may_edit(study),
        lifetimes=_LIFETIMES,
        usual=DEFAULT_HOURS[purpose],
        login=site.settings.login,
        local=is_loopback(urlsplit(site.settings.url or request.url_root).hostname or ""),
    )


def register_links(site: Site) -> None:
    routes = Blueprint("links", __name__)

    @routes.route("/links", methods=["GET", "POST"])
    def links() -> ResponseReturnValue:
        writing = request.method == "POST"
        study = site.study_named(request.args.get("study", ""), edit=writing)
        purpose, made = request.args.get("purpose", ""), None
        if writing and (link_id := sent("revoke", int, 0)):
            revoke_link(study, link_id)
        elif writing:
            condition, hours = sent("condition", str, ""), sent("hours", float)
            token = create_link(
                study, sent("participant", str), purpose, condition=condition, hours=hours
            )
            made = link_url(site, study, purpose, token)
        listed = [asdict(link) | {"status": link.status} for link in list_links(study, purpose)]
        known = {"participant": list(study.participants), "condition": conditions_in_use(study)}
        return {"links": listed, "made": made, "known": known}

    site.app.server.register_blueprint(routes)
