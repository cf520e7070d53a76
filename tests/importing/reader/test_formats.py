"""Binary tables and archives give what a CSV would; other files are named for what they are."""

import gzip
import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from openpyxl.chart import BarChart

import eraca_dash as eraca
from eraca_dash.errors import EracaError

TABLE = pd.DataFrame({"text": ["café", "b"], "x": [0.5, -1.25], "y": [3.0, 4.0]})
WRITERS = {
    "t.feather": TABLE.to_feather,
    "t.parquet": TABLE.to_parquet,
    "t.dta": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "old.dta": lambda path: TABLE.to_stata(path, write_index=False),
    "t.sav": lambda path: pyreadstat.write_sav(TABLE, path),
    "t.npz": lambda path: np.savez_compressed(path, **TABLE.to_dict("list"), seed=1),
    "t.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "t.csv.gz": lambda path: TABLE.to_csv(path, index=False),
    "t.json": lambda path: TABLE.to_json(path, orient="records"),
}
PNG = b"\x89PNG\r\n\x1a\n"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_is_read_alone_or_zipped_and_refused_if_cut_short(read, tmp_path, name):
    WRITERS[name](tmp_path / name)
    content = (tmp_path / name).read_bytes()
    for frame, _ in (read(tmp_path / name), read(zipped({name: content}), name="all.zip")):
        assert frame.to_dict("list") == TABLE.to_dict("list")
    with pytest.raises(EracaError, match=name) as refusal:
        read(content[: len(content) // 2], name=name)
    assert str(tmp_path) not in str(refusal.value)


def test_coded_columns_keep_their_codes_and_labels(read, tmp_path):
    labels = {"y": {3: "plain", 4: "nudged"}, "x": {0.5: "half"}}
    pyreadstat.write_sav(TABLE, tmp_path / "t.sav", variable_value_labels=labels)
    expected = TABLE.to_dict("list") | {"y (label)": ["plain", "nudged"]}
    assert read(tmp_path / "t.sav")[0].to_dict("list") == expected


def test_arrays_that_make_no_table_are_refused(read, tmp_path):
    np.savez(tmp_path / "a.npz", x=[1, 2], y=[1])
    with pytest.raises(EracaError, match="x has 2, y has 1"):
        read(tmp_path / "a.npz")
    np.savez(tmp_path / "a.npz", x=np.array([{}]))
    with pytest.raises(EracaError, match="Python objects"):
        read(tmp_path / "a.npz")


@pytest.mark.parametrize(
    "names",
    [["P1.csv", "P2.csv"], ["u_1/log.csv", "u_2/log.csv"], ["plain/P1.csv", "nudged/P2.csv"]],
)
def test_a_zip_names_people_as_its_folder_does(read, tmp_path, names):
    files = {name: b"x,y\n%d,2\n" % number for number, name in enumerate(names)}
    files["__MACOSX/._P1.csv"] = b"\0\5\26\7"
    expected, _ = read(write(tmp_path / "folder", files), "artifacts")
    assert expected["participant"].nunique() == 2
    upload = write(tmp_path / "upload", {"all.zip": zipped(files)})
    for given in (upload, upload / "all.zip"):
        pd.testing.assert_frame_equal(read(given, "artifacts")[0], expected)


def test_a_zip_writes_nothing_wherever_its_entries_point(read, tmp_path):
    files = {"../a.csv": "x\n1\n", f"{tmp_path}/b.csv": "x\n2\n"}
    folder = write(tmp_path / "in", {"all.zip": zipped(files)})
    assert sorted(read(folder)[0]["x"]) == [1, 2]
    assert set(tmp_path.rglob("*")) == {folder, folder / "all.zip"}


def test_a_zip_beside_tables_is_reported(read, tmp_path):
    frame, report = read(write(tmp_path, {"a.csv": b"x\n1\n", "old.zip": zipped({"b.csv": "x"})}))
    assert len(frame) == 1
    assert "Left out old.zip" in report.notices[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.pkl", pickle.dumps(TABLE), "binary .pkl files cannot be read"),
        ("t.rds", gzip.compress(b"X\n\0\0\0\3\0\4\3\1\0\3\5\0"), "binary .rds files"),
        ("t.csv", b"%PDF-1.7\n", "PDF files"),
        ("t.db", b"SQLite format 3\0", "SQLite files"),
        ("t.docx", zipped({"word/document.xml": ""}), "not supported"),
        ("t.zip", zipped({"a.pdf": ""}), "Found only a.pdf"),
        ("t.zip", zipped({"a.csv": "x\n1\n"})[:-9], "a zip archive that is damaged or cut short"),
        ("t.zip", zipped({"a.csv": "1,2\n" * 2**19}), "more than 200 times"),
    ],
    ids=range(8),
)
def test_other_files_are_named(read, tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr("eraca_dash.limits.UNCHECKED_UNPACKED_BYTES", 2**20)
    with pytest.raises(EracaError, match=message) as refusal:
        read(content, name=name)
    assert "--encoding" not in str(refusal.value)
    assert str(tmp_path) not in str(refusal.value)


def test_a_deposit_is_never_read_as_tables(read, small_study, tmp_path):
    deposit = eraca.export(small_study, tmp_path / "d.zip")
    with zipfile.ZipFile(deposit) as archive:
        archive.extractall(tmp_path / "unpacked")
    (tmp_path / "cut.zip").write_bytes(deposit.read_bytes()[:-200])
    for name, message in {"unpacked": "an unpacked deposit", "cut.zip": "a deposit that"}.items():
        with pytest.raises(EracaError, match=message):
            eraca.import_study(tmp_path / "again", backdrop=tmp_path / name)
    with pytest.raises(EracaError, match="is a deposit"):
        eraca.add_artifacts(small_study, deposit)


def test_a_workbook_opens_on_its_first_visible_worksheet(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["lookup"])
    book.active.sheet_state = "hidden"
    book.create_chartsheet("Chart").add_chart(BarChart())
    data = book.create_sheet("Data")
    data["A1"], data["A2"] = "x", 7
    book.active = 2
    book.save(tmp_path / "t.xlsx")
    frame, report = read(tmp_path / "t.xlsx")
    assert frame.to_dict("list") == {"x": [7]}
    assert "first visible worksheet, 'Data'" in report.notices[0]


@pytest.mark.parametrize("packed", [False, True])
def test_pictures_are_found_in_either_unicode_form(tmp_path, packed):
    files = {}
    for person in ("P1", "P2"):
        files[f"{person}/log.csv"] = "image,x,y\nété/café.png,1,2\n".encode()
        files[f"{person}/e\u0301te\u0301/cafe\u0301.png"] = PNG + person.encode()
    given = write(tmp_path / "in", {"all.zip": zipped(files)} if packed else files)
    study = eraca.import_study(tmp_path / "study", artifacts=given)
    stored = [(study.files / name).read_bytes() for name in study.artifacts["image"]]
    assert stored == [PNG + b"P1", PNG + b"P2"]
