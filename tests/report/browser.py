"""A report in headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
expect.set_options(timeout=30_000)

_WALK = """read => {
    const slider = document.getElementById("replay-slider"), found = [];
    for (let step = 0; step <= Number(slider.max); step++) {
        slider.value = step;
        slider.dispatchEvent(new Event("input"));
        found.push(read());
    }
    return found;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


class Report:
    def __init__(self, browser, path, link=""):
        self.page, self.troubles = browser.new_page(viewport={"width": 1200, "height": 1000}), []
        self.page.on("pageerror", lambda error: self.troubles.append(error.stack))
        self.page.on("console", lambda message: self.troubles.append(message.text))
        self.page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or self.troubles.append(sent.url))
        self.page.goto(path.as_uri() + link)
        if self.page.locator("#replay").count():
            self.page.wait_for_selector("#replay-table > *")

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def rows(self, figure):
        """A figure's table, as the text of each cell by player."""
        rows = self.page.locator(f'figure[aria-label="{figure}"] tbody tr')
        cells = rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText))")
        return {name.strip(): [" ".join(cell.split()) for cell in rest] for name, *rest in cells}

    def press(self, *keys):
        self.page.locator("#replay-table").scroll_into_view_if_needed()
        for key in keys:
            self.page.keyboard.press(key)

    def watch(self, seat):
        self.page.select_option("#replay-seat", "" if seat is None else str(seat))

    def walk(self, script):
        """What a JavaScript expression gives at each step. In it, `all(selector, f)` maps over elements."""
        select = "(selector, f, root = document) => [...root.querySelectorAll(selector)].map(f)"
        return self.page.evaluate(f"() => {{ const all = {select}; return ({_WALK})(() => ({script})); }}")
