"""The page in headless Chromium, driven from a page of the test's own that frames it."""

import html
import json
import os
import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
DRIVER = """<!DOCTYPE html><meta charset="utf-8"><pre id="seen"></pre>
<script>
async function drive(page) {
  const seen = {title: page.title, widths: [...page.images].map((image) => image.naturalWidth)};
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  const table = page.querySelector(".comparison .sortable");
  const click = (name) => {
    const heading = [...table.tHead.rows[0].cells].find((cell) => cell.textContent === name);
    heading.querySelector("button").click();
    return [...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex].textContent);
  };
  Object.assign(seen, {up: click("Taxa"), down: click("Taxa"), models: click("Model")});

  // The policy must also stop what a fault in escaping would let through.
  const script = Object.assign(page.createElement("script"), {text: "document.title = 'ran'"});
  const image = Object.assign(page.createElement("img"), {src: "/smuggled.png"});
  page.body.append(script, image);
  await new Promise((resolve) => { image.onload = image.onerror = resolve; });
  seen.title_after = page.title;
  document.getElementById("seen").textContent = JSON.stringify(seen);
}
</script>
<iframe src="report.html" width="1400" height="900" onload="drive(this.contentDocument)"></iframe>
"""


@pytest.fixture(scope="module")
def seen(hostile_report, tmp_path_factory):
    folder, requests = tmp_path_factory.mktemp("page"), []
    (folder / "report.html").write_bytes(hostile_report.files["report.html"])
    (folder / "driver.html").write_text(DRIVER, "utf-8")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = [
            f"--user-data-dir={folder / 'profile'}",
            "--virtual-time-budget=5000",
            "--dump-dom",
        ]
        command = [CHROMIUM, *FLAGS, *options, f"http://127.0.0.1:{server.server_port}/driver.html"]
        try:
            dom = subprocess.run(
                command, capture_output=True, timeout=120, check=True
            ).stdout.decode()
        finally:
            server.shutdown()
    found = re.search('<pre id="seen">(.*?)</pre>', dom)[1]
    return json.loads(html.unescape(found)) | {"requests": set(requests) - {"/favicon.ico"}}


def test_headings_sort_numbers_and_words(seen):
    sizes = [int(text) for text in seen["up"]]
    assert sizes == sorted(sizes) and sizes[0] < sizes[-1]
    assert seen["down"] == seen["up"][::-1]
    assert seen["models"] == ["linear"] * 2 + ["random_forest"] * 2


def test_every_figure_shows_and_the_page_fits(seen, hostile_report):
    assert len(seen["widths"]) == len(hostile_report.figures("lakes.status"))
    assert all(seen["widths"]) and seen["overflow"] == 0


def test_no_other_script_runs(seen):
    title = "</title><script>document.title='injected'</script>"
    assert seen["title"] == seen["title_after"] == title


def test_nothing_else_is_loaded(seen):
    assert seen["requests"] == {"/driver.html", "/report.html"}
