"""Input past a limit is refused under a cap on memory and processor time."""

import gzip
import json
import subprocess
import sys

import openpyxl
import pytest

CAPPED = """
import json, resource, sys
from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.table import read_table

resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
said = {}
for path in sys.argv[1:]:
    try:
        read_table(path)
    except EracaError as error:
        said[path] = str(error)
status = dict(line.split(":") for line in open("/proc/self/status"))
print(json.dumps({"said": said, "peak_kb": int(status["VmHWM"].split()[0])}))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps and peak memory are read the Linux way")
def test_refusals_are_quick_and_clear(tmp_path):
    cases = {
        "bomb.csv.gz": (gzip.compress(b"1,2\n" * 2**22) * 600, "more than 200 times its size"),
        "wide.csv": (b"1," * 100_000 + b"1\n", "100,001 columns; the limit is 2,000"),
        "cell.csv": (b"x,text\n1,a\n2," + b"a" * 2**21 + b"\n", "row 3, column 'text'"),
        "line.csv": (b"a" * 2**25, "beyond the limit"),
        "quote.csv": (b'x,y\n1,"' + b"1,2\n" * 2**22, "quote"),
        "deep.json": (b"[" * 10**6, "nested too deeply"),
        "far.xlsx": (b"", "stray cell"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(tmp_path / "far.xlsx")

    paths = [str(tmp_path / name) for name in cases]
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    for name, (_, message) in cases.items():
        assert message in result["said"][str(tmp_path / name)]
    assert result["peak_kb"] < 600_000
