"""The main paths in Debian's Firefox and in WebKitGTK, which is Safari's engine.

Playwright drives only its own builds of these. Debian has no geckodriver, so Firefox is driven by
Mozilla's Marionette and WebKit by Selenium, whose elements have the same methods.
"""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import unquote

import pytest
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from eraca_dash.redactionist.api import erasure_study
from eraca_dash.study.links import create_link, link_address
from eraca_dash.study.study import open_study

# No name is looked up, so only a numeric address such as our server's can be reached.
FIREFOX_OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0}


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@contextmanager
def firefox(folder, environment):
    environment.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")
    driver = Marionette(
        bin=installed("firefox-esr"),
        app="fxdesktop",
        port=0,
        headless=True,
        prefs=FIREFOX_OFFLINE,
        gecko_log=str(folder / "firefox.log"),
    )
    try:
        driver.start_session()
        yield driver, driver.navigate
    finally:
        driver.cleanup()


@contextmanager
def webkit(folder, environment):
    # Given the driver's path, Selenium has no need of its manager, which these also keep offline.
    environment.setenv("SE_OFFLINE", "true")
    environment.setenv("SE_AVOID_STATS", "true")
    program, screen = installed("WebKitWebDriver"), installed("Xvfb")
    command = [screen, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            alone = {
                "DISPLAY": f":{display.stdout.readline().strip()}",
                "GDK_BACKEND": "x11",
                "NO_AT_BRIDGE": "1",
                "GIO_USE_PROXY_RESOLVER": "dummy",
            }
            service = webdriver.WebKitGTKService(
                program, env=os.environ | alone, log_output=str(folder / "webkit.log")
            )
            with webdriver.WebKitGTK(service=service) as driver:
                yield driver, driver.get
        finally:
            display.terminate()


class Tab:
    def __init__(self, driver, go):
        self.driver, self.go = driver, go

    def until(self, condition):
        not_yet = (MarionetteException, WebDriverException)
        return WebDriverWait(self, 30, 0.05, not_yet).until(lambda _: condition())

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def press(self, label):
        named = f"[normalize-space()='{label}']"
        path = f"//button{named}[not(@disabled)] | //label[.//*{named}]//input"
        self.until(lambda: self.driver.find_element("xpath", path).click() or True)

    def wait_for_text(self, text):
        self.until(lambda: text in self.value("document.body.innerText"))

    def count(self, selector):
        return len(self.driver.find_elements("css selector", selector))


@pytest.fixture(scope="module", params=[firefox, webkit])
def tab(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("HOME", str(folder))
        for bus in ("SESSION", "SYSTEM"):  # keep clear of the desktop's services
            environment.setenv(f"DBUS_{bus}_BUS_ADDRESS", "disabled:")
        with request.param(folder, environment) as (driver, go):
            driver.set_window_rect(width=1280, height=860)
            yield Tab(driver, go)


def test_the_pair_view_and_its_export(tab, serve, small_study):
    marks = ".scatterlayer .trace:first-child .point"
    tab.go(serve(small_study) + "#x=width&y=height")
    tab.until(lambda: tab.count(marks) == 24)
    assert tab.count(".imagelayer image") == 1
    tab.press("P2")
    tab.until(lambda: tab.count(marks) == 18)
    assert tab.count("[data-field=hidden]:checked") == 3
    on_screen = tab.value("[...document.querySelectorAll('.cbaxis text')].map(t => t.textContent)")

    tab.press("Export")
    svg = unquote(tab.until(lambda: tab.value("document.querySelector('img[alt=Preview]')?.src")))
    tab.wait_for_text("85 ×")
    assert ">P1<" in svg and ">P2<" not in svg
    assert len(on_screen) > 5
    assert re.findall(r'class="ycb\w+tick"><text[^>]*>([^<]+)', svg) == on_screen


def test_compose(tab, serve, tmp_path):
    study = erasure_study(tmp_path / "rivers", "The cold river carries lanterns, and we are slow.")
    tab.go(link_address(serve(study), study, "compose", create_link(study, "P1", "compose")))
    tab.press("we")
    tab.until(lambda: tab.count("[data-words] button:disabled"))
    erased = "getComputedStyle(document.querySelector('[data-words] button:disabled'))"
    assert tab.value(f"{erased}.color") == "rgba(0, 0, 0, 0)"
    assert tab.value(f"{erased}.backgroundColor") == "rgb(28, 33, 40)"
    assert tab.value(f"{erased}.webkitUserSelect") == "none"
    tab.press("Finish it for me")
    tab.wait_for_text("This poem is whole")
    tab.press("Save poem")
    tab.wait_for_text("You have made 1 poem.")
    assert open_study(study.folder).artifacts["text"].tolist() == ["we are slow."]


def test_a_debrief_link(tab, serve, small_study):
    token = create_link(small_study, "P2", "debrief")
    tab.go(link_address(serve(small_study), small_study, "debrief", token))
    tab.wait_for_text("room 6")
    tab.press("Next")
    tab.wait_for_text("Number 2 of 6")
    tab.wait_for_text("room 7")
