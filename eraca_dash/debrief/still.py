"""A debrief's opening as plain HTML, for a viewer that runs no scripts, such as an iPad's Files.

It has the parts and classes that assets/debrief/view.js would draw, and reveals no more.
"""

from markupsafe import Markup

from eraca_dash.debrief.figures import Debrief

_MOST_LARGE_DOTS = 40
_STAGE = Markup("""<h1 class="dv-unseen">What you made</h1>
<div class="dv-stage">
{left}
<div class="dv-right"><p class="dv-count">{count}</p>
<div class="dv-card" tabindex="0" role="group" aria-label="The one on show">{card}</div></div>
<p class="dv-bar dv-count">To see the rest, open this file in a browser with JavaScript.</p>
</div>""")
_LEFT = Markup("""<div class="dv-left"><div class="dv-chart">
<div class="dv-axis dv-up"><span>lower</span><b>{y}</b><span>higher</span></div>
<div class="dv-plot {crowded}" role="img"
 aria-label="What you made, placed by {x} across and {y} upwards">
<div class="dv-dots">{dots}</div>{ring}</div>
<div class="dv-axis dv-across"><span>lower</span><b>{x}</b><span>higher</span></div></div>
<p class="dv-explanation">Each dot is something you made.{faint}
The ring marks the one on show.</p>
</div>""")
_DOT = Markup('<i class="{}" style="left:{}%;top:{}%"></i>')
_RING = Markup('<i class="dv-now" style="left:{}%;top:{}%"></i>')


def opening_still(debrief: Debrief) -> Markup:
    deck, left = debrief.deck, Markup('<div class="dv-left" hidden></div>')
    count = f"Number 1 of {len(deck['artifacts'])}"
    if deck["pictures"]:
        picture = deck["pictures"][0]
        places = picture["places"]
        count += "" if places[0] else " · not in this picture"
        left = _LEFT.format(
            x=picture["x"],
            y=picture["y"],
            crowded="dv-crowded" if len(places) > _MOST_LARGE_DOTS else "",
            dots=Markup().join(
                _DOT.format("dv-other-task" if task else "", *place)
                for place, task in zip(places, deck["tasks"], strict=True)
                if place
            ),
            faint=" Faint ones were for other tasks." if any(deck["tasks"]) else "",
            ring=_RING.format(*places[0]) if places[0] else "",
        )
    count += " · simulated" if deck["simulated"] else ""
    return _STAGE.format(left=left, count=count, card=Markup(deck["artifacts"][0]))
