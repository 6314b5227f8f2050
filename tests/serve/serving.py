"""What the tests of the workbench share: a server on a temporary project, its calls, and its page in Chromium.

    class PondTest(WorkbenchTest):
        files = {"model.yaml": "..."}          # or example = "pond"

        def test_a_call(self):
            self.server.call("file_read", file="model.yaml")

        def test_a_gesture(self):
            page = self.open()
            page.click("#main-menu")
            page.until("document.querySelector('dialog[open]')")
"""
import base64
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/report"))
from browser import KEY_CODES, Browser, Message  # noqa: E402

PATIENCE_SECONDS = 60
MODIFIERS = {"Alt": 1, "Ctrl": 2, "Shift": 8}
KEYS = {**KEY_CODES, "Backspace": 8, "Escape": 27, "Space": 32, "PageUp": 33, "PageDown": 34, "Delete": 46,
        **{f"F{number}": 111 + number for number in range(1, 13)}}
# An answer may move or replace what a test is about to click, so it first waits for the calls under way. A run or a study may go on
# for as long as it likes, and a test may hold the calls up on purpose.
SETTLED = """typeof server === "undefined" || Promise.race([new Promise(done => setTimeout(done, 3000)), (async () => {
    const isLong = place => place === server.places.decide_start || (runner.job && place === server.places.run_start);
    const turns = () => Object.entries(server.turns).filter(([place]) => !isLong(place)).map(([, turn]) => turn);
    for (let waited = []; turns().some(turn => !waited.includes(turn));) {
        await Promise.all(waited = turns());
        await new Promise(done => setTimeout(done));
    }
})()]).then(() => true)"""
Point = tuple[float, float]
Found = TypeVar("Found")


def situ() -> str:
    return str(Path(os.environ["SITU"]).resolve())


def wait_until(condition: Callable[[], Found], what: str = "the condition") -> Found:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"{what} did not come true")
        time.sleep(0.02)
    return found


class CallError(Exception):
    def __init__(self, reply: Message) -> None:
        super().__init__(reply["error"])
        self.messages: list[Message] = reply.get("messages", [])


class Server:
    """`situ serve` in a folder. Its record of trusted modules lies beside that folder."""

    def __init__(self, folder: Path, model: str | None = "model.yaml", port: int = 0, **environment: str) -> None:
        self.folder, self.model = folder, model
        self.process = subprocess.Popen([situ(), "serve", *([model] if model else []), "--no-browser", "--port", str(port)],
                                        cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                                        env={**os.environ, "XDG_STATE_HOME": str(folder.parent / "state"), **environment})
        assert self.process.stdout
        with self.process.stdout:
            self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        assert parts.port, "the server printed no address"
        self.port, self.token = parts.port, parts.fragment

    def close(self) -> None:
        """Fails unless the server ends in good order, or has been killed."""
        if self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait() == 0, f"the server ended with {self.process.returncode}"

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def request(self, method: str, path: str, body: bytes | None = None, **headers: str | None) -> http.client.HTTPResponse:
        """With the page's own headers, but for those given. None leaves one out, and `_` stands for `-`."""
        own: dict[str, str | None] = {"Host": f"127.0.0.1:{self.port}", "Origin": f"http://127.0.0.1:{self.port}", "Situ_Token": self.token,
                                      "Content_Length": str(len(body or b"")), "Connection": "close"}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.putrequest(method, path, skip_host=True)
        for name, value in {**own, **headers}.items():
            if value is not None:
                connection.putheader(name.replace("_", "-"), value)
        connection.endheaders(body)
        return connection.getresponse()

    def lines(self, name: str, /, **arguments: Any) -> list[Message]:
        """The whole reply: the lines of progress, and the last."""
        with self.request("POST", f"/api/{name}", json.dumps({"model": self.model, **arguments}).encode()) as response:
            return [json.loads(line) for line in response if line.strip()]

    def call(self, name: str, /, **arguments: Any) -> Message:
        reply = self.lines(name, **arguments)[-1]
        if "error" in reply:
            raise CallError(reply)
        return {"messages": reply["messages"], **reply["answer"]}


class Page(Browser):
    """Real input of mouse and keyboard. A target is a point of the window, or a selector, which is waited for."""

    def load(self, method: str, **parameters: str) -> None:
        """Waits for the new document itself, since a load event may be that of an earlier one."""
        def has_loaded() -> bool:
            try:
                return bool(self.run("!window.isLeft && document.readyState === 'complete'"))
            except RuntimeError:  # the old document went during the question
                return False

        self.run("window.isLeft = true")
        self.call(method, **parameters)
        wait_until(has_loaded, "the page's loading")

    def go_blank(self) -> None:
        self.load("Page.navigate", url="about:blank")

    def visit(self, address: str) -> None:
        self.go_blank()
        self.events.clear()
        self.load("Page.navigate", url=address)
        self.run("pageStarted")

    def reload(self) -> None:
        self.load("Page.reload")
        self.run("pageStarted")

    def until(self, expression: str) -> Any:
        """Waits until it is true, and gives it. An element gives True."""
        return wait_until(partial(self.run, f"Promise.resolve({expression}).then(v => v instanceof Node || v)"), expression)

    def point(self, target: str | Point, text: str = "", across: float = 0.5, down: float = 0.5) -> Point:
        """Within the first visible element that matches and holds the text."""
        if not isinstance(target, str):
            return target
        box = self.until(f"""Promise.resolve({SETTLED}).then(() => (e => e && (e.scrollIntoViewIfNeeded?.(), e.getBoundingClientRect().toJSON()))(
            [...document.querySelectorAll({json.dumps(target)})]
                .find(e => e.getClientRects().length && e.textContent.includes({json.dumps(text)}))))""")
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def pointer(self, action: str, at: Point, button: str = "left", count: int = 1, modifiers: int = 0) -> None:
        held = {"left": 1, "right": 2}.get(button, 0) if action != "Released" else 0
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=at[0], y=at[1], button=button, buttons=held,
                  clickCount=count, modifiers=modifiers)

    def hover(self, target: str | Point, text: str = "") -> None:
        self.pointer("Moved", self.point(target, text), "none")

    def click(self, selector: str | Point, across: float = 0.5, text: str = "", button: str = "left", count: int = 1) -> None:
        at = self.point(selector, text, across)
        self.hover(at)
        for number in range(1, count + 1):
            self.pointer("Pressed", at, button, number)
            self.pointer("Released", at, button, number)

    def drag(self, source: str | Point, target: str | Point, steps: int = 4) -> None:
        """Also serves for an element that is `draggable`."""
        (x, y), end = self.point(source), self.point(target)
        self.call("Input.setInterceptDrags", enabled=True)
        self.hover((x, y))
        self.pointer("Pressed", (x, y))
        for step in range(1, steps + 1):
            self.pointer("Moved", (x + (end[0] - x) * step / steps, y + (end[1] - y) * step / steps))
        self.run("0")
        if any(event["method"] == "Input.dragIntercepted" for event in self.events):
            data = self.wait_for("Input.dragIntercepted")["data"]
            for kind in "dragEnter", "dragOver", "drop":
                self.call("Input.dispatchDragEvent", type=kind, x=end[0], y=end[1], data=data)
        self.pointer("Released", end)

    def keys(self, *chords: str) -> None:
        """Each is such as "Enter", "a" or "Ctrl+Shift+Z", and goes to what has the focus."""
        for chord in chords:
            *held, name = chord.split("+") if len(chord) > 1 else [chord]
            key = " " if name == "Space" else name.lower() if held and len(name) == 1 and "Shift" not in held else name
            is_letter = len(name) == 1 and name.isascii() and name.isalnum()
            fields = {"key": key, "modifiers": sum(MODIFIERS[each] for each in held),
                      "code": f"{'Digit' if name.isdigit() else 'Key'}{name.upper()}" if is_letter else name,
                      "windowsVirtualKeyCode": ord(name.upper()) if is_letter else KEYS.get(name, 0)}
            text = "" if {"Ctrl", "Alt"} & set(held) else "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **fields)
            self.call("Input.dispatchKeyEvent", type="keyUp", **fields)

    def type(self, text: str) -> None:
        self.keys(*({"\n": "Enter", " ": "Space"}.get(character, character) for character in text))

    def screenshot(self, file: str | Path) -> None:
        Path(file).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def complaints(self) -> list[Message]:
        """Since the last call: exceptions, all that reached the console, and requests for anything but the server."""
        self.run("0")
        noisy = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"
        events, self.events = self.events, []
        return [event for event in events if event["method"] in noisy or (event["method"] == "Network.requestWillBeSent" and not
                event["params"]["request"]["url"].startswith(("http://127.0.0.1:", "data:", "blob:")))]


class WorkbenchTest(unittest.TestCase):
    """A class shares one project and one server, and a script one browser. A test fails if its page wrote to the console or threw."""
    example: str | None = None
    files: dict[str, str] = {}
    model: str | None = "model.yaml"
    environment: dict[str, str] = {}
    folder: Path
    server: Server
    browser: Page | None = None

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name).resolve() / "project"
        cls.folder.mkdir()
        if cls.example:
            shutil.copytree(ROOT / "examples" / cls.example, cls.folder, dirs_exist_ok=True)
        for name, text in cls.files.items():
            cls.write(name, text)
        cls.server = Server(cls.folder, cls.model, 0, **cls.environment)
        cls.addClassCleanup(lambda: cls.server.close())
        cls.addClassCleanup(lambda: WorkbenchTest.browser.go_blank() if WorkbenchTest.browser else None)

    def tearDown(self) -> None:
        if WorkbenchTest.browser:
            self.assertEqual(WorkbenchTest.browser.complaints(), [])

    @property
    def page(self) -> Page:
        if not WorkbenchTest.browser:
            profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            unittest.addModuleCleanup(profile.cleanup)
            WorkbenchTest.browser = Page(Path(profile.name), 1280, 720)
            unittest.addModuleCleanup(WorkbenchTest.browser.close)
        return WorkbenchTest.browser

    def open(self) -> Page:
        """The page as at a first visit, once it has its outline."""
        self.leave()
        self.page.visit(self.server.address)
        return self.page

    def leave(self) -> None:
        """Closes the page once it has saved, and forgets what it would keep over a reload."""
        if self.page.run("location.protocol") == "http:":
            self.page.run("project.saved().then(() => { sessionStorage.clear(); Storage.prototype.setItem = () => {}; })")
            self.page.go_blank()

    @classmethod
    def write(cls, name: str, text: str) -> None:
        (cls.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (cls.folder / name).write_bytes(text.encode())

    @classmethod
    def read(cls, name: str) -> str:
        return (cls.folder / name).read_bytes().decode()

    @classmethod
    def situ(cls, *words: str, status: int = 0) -> str:
        done = subprocess.run([situ(), *words], cwd=cls.folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if done.returncode != status:
            raise AssertionError(f"situ {' '.join(words)} gave {done.returncode}\n{done.stderr}")
        return done.stdout
