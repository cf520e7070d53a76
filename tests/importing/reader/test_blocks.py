"""Parsing a backdrop on several cores, straight to floats, changes nothing but the time."""

import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.dialect import find_dialect
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.table import TableReader

pytestmark = pytest.mark.usefixtures("small_blocks")
ROWS = 12_000
ODD_CELLS = [
    *("", " ", "NA", "None", "na", "nan", "-inf", "failed", "0x10", "-0", "+2", "1e3", " 7 "),
    *("1.234", '"1,234"', '"1,5"', "2.5", "5%", "-999", "#3"),
    *('"4\n"', '"a\nb"', '5"', '"open', "é", '"a, ""b"""', '"a, "', '""'),
]


def generated(rows=ROWS):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, rows))
    names = [f"cave {number}" for number in range(rows)]
    return pd.DataFrame({"x": x, "y": y.round(2), "count": random.poisson(9, rows), "name": names})


def streamed(path, purpose="backdrop", **options):
    """The table, and the columns that were ever parsed as floats."""
    pieces = [*TableReader(path, purpose, ReadOptions(**options)).stream.pieces()]
    columns = [item for piece in pieces for item in piece.chunk.columns.items()]
    floats = {name for name, cells in columns if cells.type == pa.float64()}
    return pa.concat_tables(piece.table for piece in pieces).to_pandas(), floats


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"na_rep": "NA", "quoting": 2},
        {"sep": ";", "decimal": ",", "lineterminator": "\r\n", "encoding": "utf-8-sig"},
        {"sep": "\t", "na_rep": "#N/A"},
        {"compression": "gzip"},
        {"encoding": "cp1252"},
    ],
)
def test_metrics_are_parsed_as_floats_to_the_last_digit(tmp_path, style):
    table = generated()
    table.loc[::7, "x"] = table.loc[::5, "y"] = np.nan
    table.loc[::11, "name"] = "NA"
    table.loc[::13, "name"] = 'The café said, "€5"'
    table.to_csv(tmp_path / "t.csv", index=False, **style)
    frame, floats = streamed(tmp_path / "t.csv")
    pd.testing.assert_frame_equal(frame, table, check_dtype=False, check_exact=True)
    assert floats == {"x", "y"}


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_space_before_quotes_is_skipped_but_not_inside_them(tmp_path, start):
    table = generated().rename(columns={"name": "name, "})[["name, ", "x", "y", "count"]]
    said = ['a, "b"', "a, ", "a", '5", "6']
    table["said"] = np.resize(said, ROWS)
    quoted = [[f'"{str(c).replace(chr(34), chr(34) * 2)}"' for c in row] for row in table.values]
    lines = ['"name, ", "x", "y", "count", "said"', *map(",  ".join, quoted)]
    (tmp_path / "t.csv").write_text(start + "\n ".join(lines), "utf-8")
    frame, floats = streamed(tmp_path / "t.csv")
    assert frame["said"].tolist() == table["said"].str.strip().tolist()
    assert frame["x"].tolist() == table["x"].tolist()
    assert floats == {"x", "y"}


@pytest.mark.parametrize(
    ("line", "is_padded"),
    [('1,"said, ""hi"""', False), ('1,"said, "', False), ('1, "a"', True), (' "a",1', True)],
)
def test_only_space_outside_quotes_is_padding(line, is_padded):
    assert find_dialect(['x, "y"\n', line], ",", "t.csv").padded == is_padded


@pytest.mark.parametrize("odd", [",,,", "", "x,y,count,name", "failed,1,1,cave"])
def test_floats_go_on_after_an_odd_row(tmp_path, odd):
    lines = generated(3 * ROWS).to_csv(index=False).splitlines()
    lines.insert(ROWS, odd)
    (tmp_path / "t.csv").write_text("\n".join(lines))
    pieces = TableReader(tmp_path / "t.csv", "backdrop", ReadOptions()).stream.pieces()
    middle = next(piece for piece in [*pieces] if piece.rows[0] > 2 * ROWS)
    assert middle.chunk.columns["x"].type == pa.float64()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("form", ["csv", "zip", "jsonl"])
def test_an_accent_may_first_come_long_after_the_start(read, tmp_path, encoding, form):
    table, path = generated(), tmp_path / "t.csv"
    table.loc[ROWS - 2_000, "name"] = "café"
    records = table.to_json(orient="records", lines=True, force_ascii=False)
    path.write_bytes((records if form == "jsonl" else table.to_csv(index=False)).encode(encoding))
    if form == "zip":
        with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
            archive.write(path, path.name)
        path = tmp_path / "t.zip"
    frame, report = read(path)
    assert frame["name"].tolist() == table["name"].tolist()
    assert any("Windows-1252" in each for each in report.notices) == (encoding == "cp1252")


def test_a_late_change_of_encoding_is_refused(read):
    rows = generated().to_csv(index=False, header=False).encode()
    with pytest.raises(EracaError, match="throughout"):
        read(b"x,y,count,name\n" + rows + "1,1,1,é\n".encode() + rows + b"1,1,1,\xe9\n" + rows)


def test_labels_and_artifacts_keep_their_cells_as_typed(tmp_path):
    generated().to_csv(tmp_path / "t.csv", index=False, float_format="%.2f")
    frame, floats = streamed(tmp_path / "t.csv", labels=["y"])
    assert frame["y"].tolist() == [f"{y:.2f}" for y in generated()["y"]]
    assert floats == {"x"}
    assert streamed(tmp_path / "t.csv", "artifacts")[1] == set()


@pytest.mark.parametrize("level", ["--#--\n--#--", "\n".join(["1,0,1"] * 9)])
@pytest.mark.parametrize("order", [["x", "y", "name"], ["x", "name", "y"]])
def test_a_block_never_ends_inside_quotes(tmp_path, order, level):
    table = generated(4_000)[order]
    table.loc[2_000:, "name"] = level
    table.to_csv(tmp_path / "t.csv", index=False)
    pd.testing.assert_frame_equal(streamed(tmp_path / "t.csv")[0], table, check_dtype=False)


@pytest.mark.parametrize(
    ("header", "usual", "late", "kept"),
    [
        ("x,y,z", "0.5,0.5,0.5", ",,", []),
        ("x,y,z", "0.5,0.5,0.5", "NA,NA,NA", [-1]),
        ("name,x,y", "cave,0.5,0.5", "# a remark,,", []),
        ("name,x,y", "cave,0.5,0.5", "#1,NA,NA", [-1]),
        ("1,2,y", "0.5,0.5,5", "1,2,y", []),
        ("x;z;y", "0,5;0,5;5", "0,5;0,5;1.234", [1234]),
    ],
)
def test_a_row_among_floats_is_judged_by_its_text(read, header, usual, late, kept):
    frame, _ = read("\n".join([header, *[usual] * 30_000, late, *[usual] * 9_000]), header=1)
    assert frame["y"].fillna(-1).tolist()[30_000:-9_000] == kept
    assert len(frame) == 39_000 + len(kept)


def test_earlier_columns_settle_a_late_decimal_mark(read):
    frame, report = read("x,z,y\n" + "0.5,0.5,5\n" * 30_000 + "0.5,0.5,1.234\n" * 9_000)
    assert (frame["y"].iloc[-1], report.notices) == (1.234, [])


@pytest.mark.parametrize("rows", range(32_770, 32_773))  # A block ends about here.
def test_a_total_that_follows_floats_is_recognised(read, rows):
    total = str(rows / 2).replace(".", ",")
    assert len(read("name;x\n" + "a;0,5\n" * rows + f"Summe;{total}\n")[0]) == rows


def test_progress_only_rises(tmp_path):
    generated().to_csv(tmp_path / "t.csv", index=False)
    shares = []
    reader = TableReader(
        tmp_path / "t.csv",
        "backdrop",
        ReadOptions(),
        progress=lambda share, _: shares.append(share),
    )
    list(reader.tables())
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < 0.9 < shares[-1]


def untidy_file(seed):
    random = np.random.default_rng(seed)
    separator, mark = [(",", "."), (";", ","), ("\t", "."), (";", ".")][random.integers(4)]
    table = generated(9_000).iloc[:, random.permutation(4)[: random.integers(2, 5)]]
    if random.random() < 0.1:
        table = table.set_axis(range(2020, 2020 + table.shape[1]), axis=1)
    header, *lines = table.to_csv(index=False, sep=separator, decimal=mark).splitlines()
    width = table.shape[1]
    odd_rows = ["", header, "# a remark", *(separator.join([c] * width) for c in ("", "NA", " "))]
    odd_rows += [f"#1{separator}" + separator.join([c] * (width - 1)) for c in ("", "NA", "2")]
    for at in random.integers(5_000, len(lines), random.integers(1, 4)):
        cells = lines[at].split(separator)
        cells[random.integers(len(cells))] = random.choice(ODD_CELLS)
        lines[at] = random.choice([separator.join(cells), random.choice(odd_rows)], p=[0.7, 0.3])
    if random.random() < 0.3:
        sums = (str(v).replace(".", mark) for v in table.sum(numeric_only=True))
        lines.append(separator.join(next(sums) if t.kind != "O" else "Total" for t in table.dtypes))
    if random.random() < 0.25:
        lines = [re.sub(r"cave \d+", r'"\g<0>"', line) for line in lines]
        lines = [line.replace(separator, f"{separator} ") for line in lines]
    lines += [separator * (width - 1)] * random.choice([0, 0, 20_000])
    title = ["Caves", ""] * random.integers(2)
    content = random.choice(["\n", "\r\n"]).join([*title, header, *lines])
    saved = content.encode(random.choice(["utf-8", "utf-8", "cp1252"]))
    return gzip.compress(saved, 1) if random.random() < 0.2 else saved, len(title) + 1, content


def outcome(read, content, header, has_open_quote):
    try:
        frame, report = read(content, header=header)
    except EracaError as error:
        # How an open quote is refused depends on where the next block ends.
        return "quote" in str(error) if has_open_quote else str(error)
    return frame.to_csv(), sorted(map(str, report.notices)), sorted(map(str, report.cells))


@pytest.mark.parametrize("seed", range(40))
def test_an_untidy_file_reads_the_same_without_blocks(read, monkeypatch, seed):
    monkeypatch.setattr("eraca_dash.importing.reader.blocks.MAX_ROW_BYTES", 2**12)
    content, header, text = untidy_file(seed)
    in_blocks = outcome(read, content, header, '"open' in text)
    monkeypatch.setattr("eraca_dash.importing.reader.blocks.BlockReader.is_suited", False)
    assert in_blocks == outcome(read, content, header, '"open' in text)
