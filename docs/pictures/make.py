"""Make the manual's pictures, from bundled and simulated data: `make pictures`.

The studies are made by the guides' own commands. Name some pictures to make only those.
"""

import io
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import chdir
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps
from playwright.sync_api import Browser, Locator, Page, sync_playwright
from werkzeug.serving import make_server

from eraca_dash.server.app import create_app
from eraca_dash.server.demo import POEMS, demo_folder
from eraca_dash.shell.settings import Settings

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST_BYTES = 150_000
PASSWORD = "only for a picture"
MAKES_A_STUDY = re.compile(r"^python -m .*$|^eraca import .*$", re.M)


def run(command: str) -> str:
    program, *words = shlex.split(command)
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *words],
        input=PASSWORD,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def serve(settings: Settings) -> str:
    server = make_server("127.0.0.1", 0, create_app(settings).server, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.port}/"


@cache
def study_of(guide: str) -> str:
    """Follow a guide as far as its first import, and give the study's folder."""
    for command in MAKES_A_STUDY.findall((ROOT / "docs/guides" / guide).read_text("utf-8")):
        run(command)
        if command.startswith("eraca import"):
            return command.split()[2]
    sys.exit(f"{guide} imports no study.")


@cache
def address_of(study: str | Path) -> str:
    return serve(Settings.local([study]))


def visit(browser: Browser, address: str, width: int = 1200, height: int = 720) -> Page:
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(address)
    return page


def shot(page: Page, ready: Locator, part: Locator | None = None) -> Image.Image:
    """The page or a part of it, once `ready` shows and nothing has moved for a second."""
    ready.first.wait_for()
    page.mouse.move(0, 0)
    before, now = None, (part or page).screenshot()
    for _ in range(15):
        page.wait_for_timeout(1000)
        before, now = now, (part or page).screenshot()
        if before == now:
            page.close()
            return Image.open(io.BytesIO(now))
    sys.exit(f"{page.url} did not come to rest.")


def exported(study: str, view: str) -> Image.Image:
    run(f"eraca export {study} --view '{view}' --width two -o figure.png")
    figure = Image.open("figure.png").convert("RGB")
    figure.thumbnail((1000, 720), Image.Resampling.LANCZOS)
    return figure


def demo(browser: Browser) -> Image.Image:
    page = visit(browser, address_of(demo_folder() / POEMS) + "#table=1")
    page.get_by_role("button", name="Got it").click()
    page.get_by_role("table").locator("tbody tr").first.click()
    page.get_by_role("checkbox", name="Table").uncheck()
    return shot(page, page.get_by_role("button", name="Close"))


def generators(browser: Browser) -> Image.Image:
    view = "#page=compare&mode=side&x=density&y=rewards"
    return exported(study_of("compare-generators.md"), view)


def selection(browser: Browser) -> Image.Image:
    view = '#page=pair&x=density&y=enemies&groups=meadow&value=danger&lasso=["enemies",0.1,1]'
    page = visit(browser, address_of(study_of("compare-generators.md")) + view, height=860)
    return shot(page, page.get_by_text("Which settings make this?"))


def diversity(browser: Browser) -> Image.Image:
    page = visit(browser, address_of(study_of("ai-tool.md")) + "#page=findings")
    card = page.get_by_role("region", name="Do people make the same things?")
    card.scroll_into_view_if_needed()
    return shot(page, card.locator("svg"), card)


def conditions(browser: Browser) -> Image.Image:
    return exported(study_of("ai-tool.md"), "#page=pair&colour=condition&split=condition")


def debrief(browser: Browser) -> Image.Image:
    page = visit(browser, address_of(demo_folder() / POEMS) + "#page=debrief", height=760)
    page.get_by_role("button", name=re.compile("^Drifter")).click()
    page.get_by_role("checkbox", name="Backdrop").check()
    page.get_by_role("checkbox", name="Path").check()
    return shot(page, page.get_by_text("Worth asking"))


def compose(browser: Browser) -> Image.Image:
    # A copy, so that the link's participant is in no other picture.
    study = shutil.copytree(demo_folder() / POEMS, "poems")
    link = run(f"eraca link add {study} P1 --for compose --url {address_of(study)}")
    page = visit(browser, link.strip(), 900, 520)
    for word in ("Herons", "follow", "an", "engine"):
        page.get_by_role("button", name=word, exact=True).click()
    return shot(page, page.get_by_text("This poem is whole"))


def surprise(browser: Browser) -> Image.Image:
    return exported(study_of("broke-a-trend.md"), "#page=surprise&attribute=mpg")


def one_design(browser: Browser) -> Image.Image:
    page = visit(browser, address_of(study_of("broke-a-trend.md")) + "#attribute=mpg")
    page.get_by_role("table").get_by_text("volkswagen rabbit custom diesel").click()
    return shot(page, page.get_by_text("Its attributes"))


def accounts(browser: Browser) -> Image.Image:
    studies = Path(os.environ["ERACA_HOME"], "studies")
    shutil.copytree(study_of("broke-a-trend.md"), studies / "cars")
    run(f"eraca erasure '{studies}/poems' --text data/demo-text.txt")
    run("eraca user add researcher --role editor --study cars --study poems")
    run("eraca user add student --study cars")
    address = serve(Settings.from_environment())
    width, height, gap = 900, 260, 12
    both = Image.new("RGB", (width, 2 * height + gap), "lightgrey")
    for place, name in enumerate(("researcher", "student")):
        page = visit(browser, address + "#page=home", width, height)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        both.paste(shot(page, page.get_by_text("398 designs")), (0, place * (height + gap)))
    return both


PICTURES: dict[str, Callable[[Browser], Image.Image]] = {
    draw.__name__.replace("_", "-"): draw
    for draw in (
        *(demo, generators, selection, diversity, conditions),
        *(debrief, compose, surprise, one_design, accounts),
    )
}


def save(picture: Image.Image, path: Path) -> None:
    framed = ImageOps.expand(picture.convert("RGB"), 1, "lightgrey")
    # A screenshot as PNG is too large, and a palette merges the hexagons' shades.
    framed.save(path, lossless=True)
    size = path.stat().st_size
    print(f"{path.name}: {size // 1000} kB")
    if size > MOST_BYTES:
        sys.exit(f"{path.name} is over {MOST_BYTES // 1000} kB.")


def main(names: list[str]) -> None:
    if unknown := set(names) - set(PICTURES):
        sys.exit(f"No picture is called {', '.join(unknown)}. There are: {', '.join(PICTURES)}.")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        for name in [name for name in os.environ if name.startswith("ERACA_")]:
            del os.environ[name]  # They may name a real server's studies.
        os.environ["ERACA_HOME"] = str(Path(folder, "home"))
        shutil.copytree(ROOT / "data", "data")
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        for name in names or PICTURES:
            save(PICTURES[name](browser), HERE / f"{name}.webp")


if __name__ == "__main__":
    main(sys.argv[1:])
