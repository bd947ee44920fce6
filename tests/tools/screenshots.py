"""Saves a picture of every page and wizard step: light and dark, narrow and wide, empty and full.

python tests/tools/screenshots.py FOLDER [--native | --states] [--only REGEX]
python tests/tools/screenshots.py docs --readme
"""

import argparse
import re
import sys
import time
from itertools import count, product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import pytest

from handrail_desktop import instance
from support.app.program import wait_for
from support.window import states
from support.window.browser import browser_page, go, places, settle
from support.window.desktop import desktop
from support.window.scenes import furnish, throwaway_home

THEMES, WIDTHS, HEIGHT = ("light", "dark"), (900, 1440), 860
SIDEBAR, SCROLLBAR = 190, 24
PREFER_INTER = """<fontconfig><match target="pattern">
  <test name="family" compare="not_eq" qual="all"><string>monospace</string></test>
  <edit name="family" mode="prepend" binding="strong"><string>Inter</string></edit>
</match></fontconfig>"""


def in_chromium(handrail, home, path_for):
    with browser_page(handrail.serve().link) as page:
        for name, place in places(handrail).items():
            go(page, place)
            save_each_look(page, name, path_for)


def in_each_state(handrail, home, path_for):
    with browser_page(handrail.serve().link, states.EXPECTED_ERRORS) as page:
        for name in states.tour(page, handrail, home):
            save_each_look(page, name, path_for)


def save_each_look(page, name, path_for):
    for theme, width in product(THEMES, WIDTHS):
        if path := path_for(name, theme, width):
            page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            page.set_viewport_size({"width": width, "height": HEIGHT})
            page.evaluate("scrollTo(0, 0)")
            page.wait_for_timeout(100)  # for a chart to follow the new width
            page.screenshot(path=path, full_page=not page.get_by_role("dialog").count())


def in_the_native_window(handrail, home, path_for):
    with pytest.MonkeyPatch.context() as patch, desktop(home, patch) as screen:
        for theme in THEMES:
            patch.setenv("GTK_THEME", f"Adwaita:{theme}")
            handrail.spawn()
            (window,) = wait_for(screen.windows, seconds=60)
            screen.xdotool("windowmove", window, 0, 0, "mousemove", 1599, 999)
            for width, (name, place) in product(WIDTHS, places(handrail).items()):
                if path := path_for(name, theme, width):
                    screen.xdotool("windowsize", window, width, HEIGHT)
                    instance.find().ask("window", page=place)
                    save_each_screenful(screen, (0, 0, width + 2, HEIGHT + 24), path)
            handrail.run("stop")


def save_each_screenful(screen, area, path):
    """What lies further down goes in NAME-2.png, NAME-3.png and so on."""
    picture = once_still(screen, area)
    picture.save(path)
    for number in count(2):
        screen.xdotool("key", "Page_Down")
        above, picture = picture, once_still(screen, area)
        page = (SIDEBAR, 0, picture.width - SCROLLBAR, picture.height)
        if above.crop(page) == picture.crop(page):
            return
        picture.save(path.with_stem(f"{path.stem}-{number}"))


def once_still(screen, area):
    """Nothing tells from outside when a page has been painted."""
    earlier = None
    for _ in range(10):
        time.sleep(0.8)
        if earlier == (earlier := screen.screenshot(area)):
            break
    return earlier


def for_the_readme(folder):
    """The demo's Activity, Today and Rewind pages, in Inter where that font is installed."""
    with throwaway_home() as (home, handrail):
        (home / ".fonts.conf").write_text(PREFER_INTER)
        link = handrail.serve("demo").link
        with browser_page(link, viewport={"width": 1240, "height": 1090}) as page:
            go(page, "activity")
            page.screenshot(path=folder / "activity.png")
            page.set_viewport_size({"width": 1240, "height": 880})
            go(page, "today")
            page.locator(".finding").first.wait_for()
            page.screenshot(path=folder / "now.png")
            go(page, "rewind")
            page.locator(".lines").last.wait_for()
            settle(page)
            page.screenshot(path=folder / "rewind.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--native", action="store_true", help="use the window, not Chromium")
    parser.add_argument("--states", action="store_true", help="dialogs, results and errors")
    parser.add_argument(
        "--only", default="", help="a pattern for names such as year-today-dark-900"
    )
    parser.add_argument("--readme", action="store_true", help="save only the README's")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.readme:
        for_the_readme(options.folder)
        return
    take = in_the_native_window if options.native else in_chromium
    for scene in ("state",) if options.states else ("empty", "year"):

        def path_for(*parts, scene=scene):
            name = "-".join(map(str, (scene, *parts)))
            return re.search(options.only, name) and options.folder / f"{name}.png"

        with throwaway_home() as (home, handrail):
            if scene != "empty":
                furnish(home, handrail, megabytes=100)
            (in_each_state if options.states else take)(handrail, home, path_for)


if __name__ == "__main__":
    main()
