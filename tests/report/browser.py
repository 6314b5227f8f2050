"""Drives headless Chromium through its DevTools pipe, which needs no port and no other package."""
import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39,
             "ArrowDown": 40}
Message = dict[str, Any]


def high_pipe() -> list[int]:
    """A pipe whose ends are clear of the descriptors 3 and 4, where Chromium wants its own."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in ends]
    for end in ends:
        os.close(end)
    return moved


class Browser:
    """One tab. `folder` takes the profile and the downloads."""

    def __init__(self, folder: Path, width: int = 1366, height: int = 768) -> None:
        program = shutil.which("chromium") or sys.exit("chromium is not on PATH")
        (its_input, commands), (replies, its_output) = high_pipe(), high_pipe()

        def take_descriptors() -> None:
            os.dup2(its_input, 3)
            os.dup2(its_output, 4)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen([program, *FLAGS, *as_root, f"--user-data-dir={folder}/profile"],
                                        preexec_fn=take_descriptors, close_fds=False, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        self.commands, self.replies = open(commands, "wb"), open(replies, "rb", buffering=0)
        self.unread, self.count = b"", 0
        self.events: list[Message] = []
        self.session: Message = {}
        self.downloads = folder / "downloads"
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads), eventsEnabled=True)
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self) -> None:
        self.commands.close()  # Chromium ends when its pipe does
        self.process.wait()
        self.replies.close()

    def receive(self) -> Message:
        while b"\0" not in self.unread:
            more = self.replies.read(1 << 20)
            if not more:
                raise EOFError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: Message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Message:
        self.count += 1
        self.commands.write(json.dumps({"id": self.count, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.commands.flush()
        while (reply := self.receive()).get("id") != self.count:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        result: Message = reply["result"]
        return result

    def wait_for(self, method: str, **params: Any) -> Message:
        """Takes the first such event, and gives its parameters."""
        while True:
            for event in self.events:
                if event["method"] == method and params.items() <= event["params"].items():
                    self.events.remove(event)
                    return dict(event["params"])
            self.receive()

    def open(self, page: Path) -> None:
        """Anew, since a reload would keep what was chosen on it."""
        address = page.resolve().as_uri()
        for url in ["about:blank", address] if self.run("location.href").startswith(address) else [address]:
            self.events.clear()
            self.call("Page.navigate", url=url)
            self.wait_for("Page.loadEventFired")

    def run(self, expression: str) -> Any:
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in result:
            raise RuntimeError(f"{expression}: {result['result'].get('description')}")
        return result["result"].get("value")

    def each(self, selector: str, expression: str = "e.innerText") -> list[Any]:
        """The expression for each element `e` that matches."""
        return list(self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"))

    def one(self, selector: str, expression: str = "e.innerText") -> Any:
        (found,) = self.each(selector, expression)
        return found

    def mouse(self, action: str, selector: str, across: float = 0.5, pressed: bool = False) -> None:
        """`action` is Moved, Pressed or Released, at this share of the element's width."""
        box = self.one(selector, "(e.scrollIntoView({block: 'center'}), e.getBoundingClientRect().toJSON())")
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=box["x"] + box["width"] * across,
                  y=box["y"] + box["height"] / 2, button="left" if pressed or action != "Moved" else "none", clickCount=1)

    def click(self, selector: str, across: float = 0.5) -> None:
        self.mouse("Pressed", selector, across)
        self.mouse("Released", selector, across)

    def press(self, selector: str, *keys: str) -> None:
        self.one(selector, "e.focus()")
        for key in keys:
            text = {"text": key} if len(key) == 1 else {"text": "\r"} if key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0), **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def choose(self, selector: str, text: str) -> None:
        """Picks the first option of a list that begins with the text."""
        self.one(selector, f"(e.value = [...e.options].find(o => o.text.startsWith({json.dumps(text)})).value,"
                           " e.dispatchEvent(new Event('change')))")

    def download(self, selector: str) -> Path:
        self.click(selector)
        name = self.wait_for("Browser.downloadWillBegin")["suggestedFilename"]
        self.wait_for("Browser.downloadProgress", state="completed")
        return self.downloads / str(name)

    def complaints(self) -> list[Message]:
        """Since the page was opened: exceptions, all that reached the console, and requests for anything else."""
        self.run("0")
        noisy = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"
        requests = [event for event in self.events if event["method"] == "Network.requestWillBeSent"
                    and not event["params"]["request"]["url"].startswith("data:")]
        return [event for event in self.events if event["method"] in noisy] + requests[1:]
