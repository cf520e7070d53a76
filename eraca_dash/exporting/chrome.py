"""Draw sheets in a headless Chrome that can reach no network.

This imports nothing heavy, so that the command can start the browser before it loads the rest.
"""

import asyncio
import base64
import os
from collections.abc import Awaitable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from queue import SimpleQueue
from typing import Any, NamedTuple

from choreographer import Browser, Tab
from choreographer.browsers.chromium import ChromeNotFoundError, Chromium
from choreographer.errors import BrowserClosedError, BrowserFailedError, ChannelClosedError

from eraca_dash.errors import EracaError
from eraca_dash.exporting.scripts import drawing_scripts

_LONGEST_SECONDS = 180
# A tab draws on one core, and loading plotly.js into another takes as long as three figures do.
_FIGURES_A_TAB = 3
_MOST_TABS = 4
_HOW_TO_GET_IT = (
    "Install Chrome, Chromium or Edge, or run `choreo_get_chrome`, or set BROWSER_PATH to one. "
    "The dashboard's Export menu makes SVG and PNG without it."
)


class OfflineChromium(Chromium):
    def get_cli(self) -> Sequence[str]:
        # Left to itself, Chrome calls its maker's servers as it starts.
        rules = "MAP * ^NOTFOUND, MAP * ~NOTFOUND"  # as newer and older releases spell it
        offline = [f"--host-resolver-rules={rules}", "--no-proxy-server"]
        # Pages that it would load for nothing, a quarter of a figure's time.
        unused = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
        lean = ["--disable-background-networking", f"--disable-features={unused}", "about:blank"]
        return [*super().get_cli(), *offline, *lean]


class Drawn(NamedTuple):
    file: bytes
    notices: list[str]  # what its reader should know of it


class _Order(NamedTuple):
    sheets: Sequence[bytes]
    suffix: str


class Chrome:
    """Starts at once and gets ready while its caller goes on. It then takes one order."""

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._order: SimpleQueue[_Order] = SimpleQueue()
        self._is_dismissed = False
        self._drawn = pool.submit(asyncio.run, self._serve())

    def draw(self, sheets: Sequence[bytes], suffix: str) -> list[Drawn]:
        """A .svg, .png or .pdf file for each sheet, which is given as JSON."""
        self._order.put(_Order(sheets, suffix))
        try:
            return self._drawn.result()
        except ChromeNotFoundError as error:
            raise EracaError(f"Found no browser to draw the figure. {_HOW_TO_GET_IT}") from error
        except (BrowserClosedError, BrowserFailedError, ChannelClosedError) as error:
            raise EracaError(f"The browser that draws figures stopped. {_HOW_TO_GET_IT}") from error
        except TimeoutError as error:
            raise EracaError(
                f"A figure was not drawn in {_LONGEST_SECONDS} seconds. Show fewer artifacts."
            ) from error

    def dismiss(self) -> None:
        """Let the browser close after the figures that it is drawing, if any."""
        self._is_dismissed = True
        self._order.put(_Order((), ""))

    async def _serve(self) -> list[Drawn]:
        async with (
            asyncio.timeout(_LONGEST_SECONDS) as limit,
            Browser(browser_cls=OfflineChromium, enable_extensions=False) as browser,
        ):
            if self._is_dismissed:
                return []
            first = asyncio.create_task(_prepared(browser, browser.get_tab()))
            limit.reschedule(None)  # from here on, each figure has a limit of its own
            sheets, suffix = await asyncio.to_thread(self._order.get)
            # The largest go first, so that the tabs end together.
            waiting = sorted(range(len(sheets)), key=lambda place: len(sheets[place]))
            drawn: dict[int, Drawn] = {}

            async def work(preparing: Awaitable[Tab]) -> None:
                tab = await asyncio.wait_for(preparing, _LONGEST_SECONDS)
                while waiting and not self._is_dismissed:
                    place = waiting.pop()
                    drawing = _draw(tab, sheets[place], suffix)
                    drawn[place] = await asyncio.wait_for(drawing, _LONGEST_SECONDS)

            tabs = min(len(sheets) // _FIGURES_A_TAB, os.cpu_count() or 1, _MOST_TABS)
            await asyncio.gather(work(first), *(work(_prepared(browser)) for _ in range(tabs - 1)))
            return [drawn[place] for place in sorted(drawn)]


_started: ContextVar[Chrome | None] = ContextVar("started", default=None)


@contextmanager
def started_chrome() -> Iterator[Chrome]:
    """A browser for one order: that of an enclosing block, which has had longer to get ready."""
    if chrome := _started.get():
        _started.set(None)
        yield chrome
        return
    # On a thread of its own, because a notebook already runs an event loop on this one.
    with ThreadPoolExecutor(1) as pool:
        token = _started.set(chrome := Chrome(pool))
        try:
            yield chrome
        finally:
            _started.reset(token)
            chrome.dismiss()


async def _prepared(browser: Browser, tab: Tab | None = None) -> Tab:
    tab = tab or await browser.create_tab("")
    for script in drawing_scripts():
        await run_script(tab, f"{script}\n;0")
    return tab


async def _draw(tab: Tab, sheet: bytes, suffix: str) -> Drawn:
    drawing = f"eracaPaper.draw({sheet.decode()}).then(made => (window.drawn = made).notices)"
    notices = await run_script(tab, drawing)
    if suffix == ".svg":
        return Drawn((await run_script(tab, "drawn.svg")).encode(), notices)
    if suffix == ".png":
        encoded = (await run_script(tab, "eracaPaper.png(drawn)")).partition(",")[2]
    else:
        await run_script(tab, "eracaPaper.fillPage(drawn)")
        encoded = (await _send(tab, "Page.printToPDF", preferCSSPageSize=True))["data"]
        await run_script(tab, "eracaPaper.clearPage()")
    return Drawn(base64.b64decode(encoded), notices)


async def run_script(tab: Tab, script: str) -> Any:
    done = await _send(
        tab, "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
    )
    return done["result"].get("value")


async def _send(tab: Tab, command: str, **parameters: str | bool) -> Any:
    answer = await tab.send_command(command, parameters)
    if fault := answer.get("error") or answer["result"].get("exceptionDetails"):
        raise RuntimeError(f"{command} failed: {fault}")
    return answer["result"]
