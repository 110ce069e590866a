"""Headless Chromium, for the tests of the web pages. They skip where it is not installed."""
import importlib.util
import os
import shutil
import time

import pytest

needs_browser = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("chromedriver") and importlib.util.find_spec("selenium")),
    reason="chromium, chromium-driver and python3-selenium are not all installed")

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars"]


def start_browser(folder):
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + [f"--user-data-dir={folder}"] + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def set_screen(browser, width, height, dark=False, motion=False):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [
        {"name": "prefers-color-scheme", "value": "dark" if dark else "light"},
        {"name": "prefers-reduced-motion", "value": "no-preference" if motion else "reduce"}]})


def wait_for(browser, condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not browser.execute_script(f"return {condition}"):
        assert time.monotonic() < deadline, condition
        time.sleep(0.02)


def each(browser, selector, expression="e.textContent"):
    """A JavaScript expression of `e`, for each element that matches."""
    return browser.execute_script(f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})",
                                  selector)


def faults(browser):
    """What no page may have: a script's error, a bad coordinate, a sideways scroll, or something with no name."""
    found = [entry["message"] for entry in browser.get_log("browser") if entry["source"] != "network"]
    found += [text[:200] for text in each(browser, "svg", "e.outerHTML") if "NaN" in text or "undefined" in text]
    found += filter(None, each(browser, "html", "e.scrollWidth > innerWidth && 'it scrolls sideways'"))
    return found + list(filter(None, each(
        browser, "input, select, button, svg, [role=slider]",
        "!(e.ariaLabel || e.labels?.length || e.tagName == 'BUTTON' && e.textContent) && e.outerHTML")))
