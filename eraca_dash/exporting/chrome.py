"""Draw a sheet in a headless Chrome that can reach no network."""

import asyncio
import base64
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from choreographer import Browser
from choreographer.browsers.chromium import ChromeNotFoundError, Chromium
from choreographer.errors import BrowserClosedError, BrowserFailedError, ChannelClosedError

from eraca_dash.errors import EracaError
from eraca_dash.exporting.sheets import Sheet, drawing_scripts, to_json

_LONGEST_SECONDS = 180
_HOW_TO_GET_IT = (
    "Install Chrome, Chromium or Edge, or run `choreo_get_chrome`, or set BROWSER_PATH to one. "
    "The dashboard's Export menu makes SVG and PNG without it."
)


class _OfflineChromium(Chromium):
    def get_cli(self) -> Sequence[str]:
        # Left to itself, Chrome calls its maker's servers as it starts.
        rules = "MAP * ^NOTFOUND, MAP * ~NOTFOUND"  # as newer and older releases spell it
        offline = [f"--host-resolver-rules={rules}", "--no-proxy-server"]
        # Pages that it would load for nothing, a quarter of a figure's time.
        unused = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
        lean = ["--disable-background-networking", f"--disable-features={unused}", "about:blank"]
        return [*super().get_cli(), *offline, *lean]


def render(sheet: Sheet, suffix: str) -> tuple[bytes, list[str]]:
    """The .svg, .png or .pdf file, and what its reader should know of it."""
    # On a thread of its own, because a notebook already runs an event loop on this one.
    with ThreadPoolExecutor(1) as pool:
        job = asyncio.wait_for(_render(sheet, suffix), _LONGEST_SECONDS)
        try:
            return pool.submit(asyncio.run, job).result()
        except ChromeNotFoundError as error:
            raise EracaError(f"Found no browser to draw the figure. {_HOW_TO_GET_IT}") from error
        except (BrowserClosedError, BrowserFailedError, ChannelClosedError) as error:
            raise EracaError(f"The browser that draws figures stopped. {_HOW_TO_GET_IT}") from error
        except TimeoutError as error:
            raise EracaError(
                f"The figure was not drawn in {_LONGEST_SECONDS} seconds. Show fewer artifacts."
            ) from error


async def _render(sheet: Sheet, suffix: str) -> tuple[bytes, list[str]]:
    async with Browser(browser_cls=_OfflineChromium, enable_extensions=False) as browser:
        tab = browser.get_tab() or await browser.create_tab("")

        async def send(command: str, **parameters: str | bool) -> Any:
            answer = await tab.send_command(command, parameters)
            if fault := answer.get("error") or answer["result"].get("exceptionDetails"):
                raise RuntimeError(f"{command} failed: {fault}")
            return answer["result"]

        async def run(script: str) -> Any:
            done = await send(
                "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
            )
            return done["result"].get("value")

        for script in drawing_scripts():
            await run(f"{script}\n;0")
        drawn = await run(
            f"eracaPaper.draw({to_json(sheet).decode()}).then(made => window.drawn = made)"
        )
        if suffix == ".svg":
            return drawn["svg"].encode(), drawn["notices"]
        if suffix == ".png":
            encoded = (await run("eracaPaper.png(drawn)")).partition(",")[2]
        else:
            await run("eracaPaper.fillPage(drawn)")
            encoded = (await send("Page.printToPDF", preferCSSPageSize=True))["data"]
        return base64.b64decode(encoded), drawn["notices"]
