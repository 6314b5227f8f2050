"""Print the folder under a prefix in which this Python looks for packages, or nothing if there is none.

usage: searched_folder.py PREFIX
"""
import site
import sys
from pathlib import Path

prefix = Path(sys.argv[1]).expanduser()
searched = [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]
print(next((folder.relative_to(prefix) for folder in searched if folder.is_relative_to(prefix / "lib")), ""))
