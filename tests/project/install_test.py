"""Installed by `make install` and from the .deb, out of a clone that is then deleted, Situ works for a plain user."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
SHIPPED_RULES = """\
situ: 1
time: {start: 2020-01-01, end: 2020-01-02}
resources:
  level: 3 m
  start_above: 2 m
  stop_below: 1 m
  was_running: false
  capacity: 25 L/s
  running: {values: flag}
  pumped: {unit: L/s}
processes:
  pump:
    rules: situ:pump-control
    inputs: [level, start_above, stop_below, was_running, capacity]
    outputs: [running, pumped]
"""
FROM_PYTHON = """\
import sys
import situ
pump = situ.load("shipped.yaml", parameters=["capacity"]).run(set={"capacity": "0.04 m3/s"})["pumped"]
print(pump.tolist(), pump.attrs["unit"], situ.open("complex.gpkg")["villages.Lakeside.people"].iloc[0])
mapped = situ.load(sys.argv[1])
print(mapped.run(until=mapped.start).read("villages.Lakeside.people"))
"""


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(top):
    """The origin is made from the working files, so that what is not yet committed is tested too."""
    origin, clone = top / "origin", top / "clone"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".git", "build"))
    run("git", "init", "-q", origin)
    run("git", "-C", origin, "add", ".")
    run("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "-qm", "Test")
    run("git", "clone", "-q", origin.as_uri(), clone)
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "BUILD")}
    run("make", "-j2", "CFLAGS=-O0", "install", "deb", f"DESTDIR={top}/staged", "PREFIX=/opt/my situ", cwd=clone, env=env)
    (package,) = clone.glob("build/situ_*.deb")
    run("dpkg-deb", "--extract", package, top / "unpacked")
    needs = {need.split()[0] for need in run("dpkg-deb", "--field", package, "Depends").split(",")}
    assert needs >= {"gcc", "libc6-dev", "libclips", "libpq5", "python3-cffi", "python3-pandas"}, needs
    assert any(need.startswith("libgdal") for need in needs), needs
    shutil.rmtree(origin)
    shutil.rmtree(clone)


def try_out(prefix, home):
    home.mkdir()
    home.chmod(0o777)
    (home / "situ").symlink_to(prefix / "bin/situ")
    (home / "shipped.yaml").write_text(SHIPPED_RULES)

    def as_user(*command):
        return run(*AS_USER, *command, cwd=home, env={"PATH": "/usr/bin:/bin", "HOME": str(home)})

    as_user("./situ", "run", prefix / "share/situ/examples/complex/model.yaml", "-o", "complex.gpkg")
    assert "villages.Lakeside.people,800," in as_user("./situ", "export", "complex.gpkg")
    assert list(home.glob(".cache/situ/*/*.so"))
    as_user("./situ", "run", "shipped.yaml")
    assert ",pumped,25," in as_user("./situ", "export", "shipped.gpkg")
    # Debian's Python looks in this folder under /usr, and it is where the package goes under a prefix that Python does not know.
    assert as_user("env", f"PYTHONPATH={prefix}/lib/python3/dist-packages", "/usr/bin/python3", "-c", FROM_PYTHON,
                   prefix / "share/situ/examples/complex/model.yaml") == "[40.0] L/s 800.0\n800.0\n"
    for name, text in re.findall(r"```\w+\n(?://|#) (\S+)\n(.*?)```", (prefix / "share/doc/situ/docs/c-api.md").read_text(encoding="utf-8"), re.S):
        (home / name).write_text(text)
    flags = run("pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", "libsitu",
                env={**os.environ, "PKG_CONFIG_PATH": str(prefix / "share/pkgconfig")})
    as_user("cc", "sizes.c", *shlex.split(flags), "-o", "sizes")
    assert "3 km2: 3000 m3 after a day" in as_user("./sizes")
    notices = (prefix / "share/doc/situ/copyright").read_text(encoding="utf-8")
    for holder in "Agafonkin", "Vanderkam", "Pettitt", "Lodash", "D. E. Shaw":
        assert holder in notices, holder
    for name in "include/situ/module.h", "share/man/man1/situ.1", "share/bash-completion/completions/situ", "share/doc/situ/docs/report.png":
        assert (prefix / name).is_file() or (prefix / f"{name}.gz").is_file(), name


with tempfile.TemporaryDirectory() as scratch:
    top = Path(scratch)
    top.chmod(0o755)
    os.umask(0o022)
    install(top)
    try_out(top / "staged/opt/my situ", top / "first")
    try_out(top / "unpacked/usr", top / "second")
    assert run("pkg-config", "--variable=includedir", top / "unpacked/usr/share/pkgconfig/situ.pc") == "/usr/include\n"
