"""Drives headless Firefox through Marionette, since Debian has no geckodriver. Its scripts see the page's elements, but not its variables."""
import base64
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

from serving import PATIENCE_SECONDS, Page, Point, wait_until

# No name can be looked up, and nothing that would call home is on. MOZ_DISABLE_NONLOCAL_CONNECTIONS makes sure of that.
PREFERENCES = {
    "marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1", "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False, "app.normandy.enabled": False, "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False, "media.gmp-manager.updateEnabled": False, "dom.push.connection.enabled": False,
    "browser.region.network.url": "", "browser.safebrowsing.update.enabled": False, "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False, "browser.startup.page": 0, "dom.ipc.processPrelaunch.enabled": False,
}
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Ctrl": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c", "Space": " ", "End": "\ue010"}
LISTEN = """window.faults = [], ["error", "unhandledrejection", "securitypolicyviolation"].forEach(name =>
    addEventListener(name, event => window.faults.push({name, text: String(event.message || event.reason || event.violatedDirective)})))"""


class Firefox(Page):
    """`folder` takes the profile."""

    def __init__(self, folder: Path) -> None:
        program = shutil.which("firefox-esr") or sys.exit("firefox-esr is not on PATH")
        (folder / "user.js").write_text("".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile", str(folder)],
                                        env={**os.environ, "HOME": str(folder), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        announced = folder / "MarionetteActivePort"
        try:
            port = wait_until(lambda: announced.exists() and announced.read_text(), "Firefox's start")
            with socket.create_connection(("127.0.0.1", int(port)), PATIENCE_SECONDS) as connection:
                self.stream = connection.makefile("rwb")
            self.count = 0
            self.receive()
            self.call("WebDriver:NewSession")
            self.call("WebDriver:SetWindowRect", width=1280, height=806)
        except BaseException:
            self.process.kill()
            raise

    def close(self) -> None:
        self.stream.close()
        self.process.terminate()
        self.process.wait()

    def receive(self) -> Any:
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        if not digit:
            raise EOFError("Firefox has ended")
        return json.loads(self.stream.read(int(length)))

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        self.count += 1
        text = json.dumps([0, self.count, method, params]).encode()
        self.stream.write(b"%d:%s" % (len(text), text))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{method} {params}: {error['message']}")
        return dict(result or {})

    def run(self, expression: str) -> Any:
        return self.call("WebDriver:ExecuteScript", script=f"return ({expression})", args=[], sandbox=None)["value"]

    def visit(self, address: str) -> None:
        self.call("WebDriver:Navigate", url=address)
        self.run(LISTEN)

    def pointer(self, action: str, at: Point, button: str = "left", count: int = 1, modifiers: int = 0) -> None:
        step = {"Moved": {"type": "pointerMove", "x": round(at[0]), "y": round(at[1])}, "Pressed": {"type": "pointerDown", "button": 0},
                "Released": {"type": "pointerUp", "button": 0}}[action]
        self.call("WebDriver:PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [step]}])

    def keys(self, *chords: str) -> None:
        steps = []
        for chord in chords:
            keys = [KEYS.get(name, name.lower()) for name in chord.split("+")] if len(chord) > 1 else [chord]
            steps += [{"type": "keyDown", "value": key} for key in keys] + [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.call("WebDriver:PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])

    def screenshot(self, file: str | Path) -> None:
        Path(file).write_bytes(base64.b64decode(self.call("WebDriver:TakeScreenshot", full=False)["value"]))

    def complaints(self) -> list[dict[str, Any]]:
        return list(self.run("window.faults.splice(0)"))
