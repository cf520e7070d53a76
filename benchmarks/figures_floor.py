"""The least that Chrome and plotly.js take to make PDFs of figures that are already finished.

It reads no study, and draws each figure once, with no fitting of labels and no cropping.
Run as `python -m benchmarks.figures_floor TABS SHEET.json...`.
"""

import asyncio
import sys
from pathlib import Path

from choreographer import Browser

from eraca_dash.exporting.chrome import OfflineChromium, run_script
from eraca_dash.exporting.scripts import drawing_scripts

DRAW = """(({ figure: { data, layout }, pixels }) => Plotly.newPlot(
    document.body, data, { ...layout, width: pixels, height: pixels }, { staticPlot: true }
).then(() => 0))"""


async def main(tabs: int, sheets: list[str]) -> None:
    async with Browser(browser_cls=OfflineChromium, enable_extensions=False) as browser:

        async def work(tab=None) -> None:
            tab = tab or await browser.create_tab("")
            await run_script(tab, f"{drawing_scripts()[0]}\n;0")
            while sheets:
                await run_script(tab, f"{DRAW}({sheets.pop()})")
                await tab.send_command("Page.printToPDF")

        await asyncio.gather(work(browser.get_tab()), *(work() for _ in range(tabs - 1)))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), [Path(name).read_text("utf-8") for name in sys.argv[2:]]))
