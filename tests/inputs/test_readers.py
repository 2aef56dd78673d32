import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gnet

CLEAN = pd.DataFrame(
    [[1.5, -2.25, 3.0], [0.125, 4.5, np.nan], [7.0, 8.5, 1e-5], [2.5, 3.5, 4.75]],
    ["TP53", "NA", "HLA-A", "7157"],
    ["01005", "01010", "LAL4"],
).rename_axis("gene")
TEXT = CLEAN.to_csv()
SAVED_AS = {
    "clean": TEXT,
    "tabs": CLEAN.to_csv(sep="\t"),
    "decimal commas": CLEAN.to_csv(sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(decimal=","),
    "all quoted": CLEAN.to_csv(quoting=csv.QUOTE_ALL),
    "R's write.table": CLEAN.to_csv(
        sep=" ", index_label=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC
    ),
    "blank corner": TEXT.removeprefix("gene"),
    "Windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "title": "Expression, second run\n\n" + TEXT,
    "padded title": "Expression,,,\n,,,\n" + TEXT,
    "comments": "# made by a, b, c, d\n# on Monday\n" + TEXT,
    "empty rows": TEXT.replace("\n", "\n\n,,,\n"),
    "trailing separators": TEXT.replace("\n", ",\n"),
    "spaces": TEXT.replace(",", " , "),
    "other missing marks": CLEAN.to_csv(na_rep="n/a").replace("-2.25", "−2.25"),
    "repeated header": TEXT.replace("HLA", "gene,01005,01010,LAL4\nHLA"),
    "names last": CLEAN.reset_index()[[*CLEAN, "gene"]].to_csv(index=False),
    "total": TEXT + "Total,1,2,3\n",
    "annotation": CLEAN.assign(Description=list("abcd"), Length=[9, 8, 7, 6]).to_csv(),
}


def write(folder, text, name="data.csv"):
    (folder / name).write_text(text, "utf-8", newline="")
    return folder / name


def assert_clean(found):
    pd.testing.assert_frame_equal(found, CLEAN.T, check_names=False)


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_matrix_as_people_save_it(tmp_path, how):
    assert_clean(gnet.read_matrix(write(tmp_path, SAVED_AS[how]), "rows"))


def test_binary_and_compressed_formats(tmp_path):
    CLEAN.to_csv(tmp_path / "a.csv.gz")
    CLEAN.to_excel(tmp_path / "a.XLSX", startrow=2, engine="openpyxl")
    CLEAN.to_parquet(tmp_path / "a.parquet")
    CLEAN.reset_index().to_parquet(tmp_path / "b.parquet")
    for path in list(tmp_path.iterdir()):
        assert_clean(gnet.read_matrix(path, "rows"))


@given(
    st.lists(
        st.from_regex(r"[A-Z][a-z0-9_./é-]{0,5}[ ,;]?[0-9]", fullmatch=True),
        min_size=6,
        max_size=12,
        unique=True,
    ),
    st.sampled_from([(",", "."), ("\t", "."), (";", ","), (";", "."), ("\t", ",")]),
    st.sampled_from(["rows", "columns"]),
    st.integers(0, 99),
)
def test_what_pandas_writes_comes_back(tmp_path, names, marks, genes_in, seed):
    table = pd.DataFrame(
        np.random.default_rng(seed).normal(size=(3, len(names) - 3)), names[:3], names[3:]
    )
    table.to_csv(tmp_path / "t.txt", sep=marks[0], decimal=marks[1])
    found = gnet.read_matrix(tmp_path / "t.txt", genes_in)
    pd.testing.assert_frame_equal(found, table.T if genes_in == "rows" else table)


@given(st.text(st.sampled_from('ab01.,;\t\n\n" #-'), max_size=60))
def test_any_text_is_read_or_refused_clearly(tmp_path, text):
    path = write(tmp_path, text)
    for read in (
        lambda p: gnet.read_matrix(p, "rows"),
        gnet.read_samples,
        gnet.read_genes,
        gnet.read_network,
    ):
        try:
            assert read(path) is not None
        except gnet.InputError as error:
            assert "data.csv" in str(error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("8.5", "8.5x"), r"'01010'.*'8\.5x' in row 'HLA-A'"),
        (TEXT.replace(",4.75", ""), "Line 5.*cut short"),
        (TEXT.replace("4.75", "4,75"), "Line 5"),
        (TEXT.replace("01010", "01005"), "sample twice"),
        ("g\ta\tb\nx\t1,234\t56\ny\t7\t8,900\n", "decimals or thousands"),
        ("g\ta\tb\nx\t2.000\t56\ny\t7\t8\n", "decimals or thousands"),
        ("code,a,b\n7157,1.5,2\n672,2.5,3\n", "row_names"),
        ("gene,a,b\n", "no numbers"),
        ("\n\n", "empty"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, text, message):
    with pytest.raises(gnet.InputError, match=message):
        gnet.read_matrix(write(tmp_path, text), "rows")


def test_unreadable_bytes_get_their_cause(tmp_path):
    contents = {
        "a.csv": TEXT.encode("utf-16"),
        "b.csv.gz": gzip.compress(TEXT.encode())[:-20],
        "c.xlsx": b"no",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(gnet.InputError, match=name):
            gnet.read_matrix(tmp_path / name, "rows")


def test_orientation_is_proven_or_asked_for(tmp_path):
    path, sheet = write(tmp_path, TEXT), pd.DataFrame(index=["01005", "LAL4"])
    with pytest.raises(gnet.InputError, match=r"genes_in.*4 rows \('TP53'.*3 columns \('01005'"):
        gnet.read_matrix(path)
    assert_clean(gnet.read_matrix(path, samples=sheet))
    with pytest.raises(gnet.InputError, match="transposed"):
        gnet.read_matrix(path, "columns", samples=sheet)


def test_files_without_names(tmp_path):
    assert gnet.read_matrix(write(tmp_path, "G1,G2\n1,2.5\n3,4\n"), "columns").to_dict("list") == {
        "G1": [1, 3],
        "G2": [2.5, 4],
    }
    assert gnet.read_matrix(write(tmp_path, "1.5,2.5\n3,4\n"), "columns").shape == (2, 2)


def test_repeated_and_date_like_genes_are_kept_and_reported(tmp_path):
    with pytest.warns(gnet.GnetWarning):
        X = gnet.read_matrix(
            write(tmp_path, "gene,a,b,c,d\nX,1,2,1,3\n1-Mar,3,4,1,1\nX,5,6,8,1\n"), "rows"
        )
    assert list(X) == ["X#2", "1-Mar", "X"]
    assert all(word in gnet.pc(X).summary() for word in ("Excel", "Repeated"))


def test_a_file_past_the_limits_is_refused_before_it_is_read(tmp_path):
    path = write(tmp_path, "#1.2\n9000000\t38\nName\tDescription\ta\n", "big.gct")
    with pytest.raises(gnet.InputError, match="limit"):
        gnet.read_matrix(path)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("GSE285754_series_matrix.txt.gz", (18, 757)),
        ("all_aml_train.gct", (38, 7129)),
        ("featurecounts.out", (6, 198)),
        ("r_write_table.txt", (71, 500)),
    ],
)
def test_real_formats(reference, name, shape):
    X = gnet.read_matrix(reference / "formats" / name, "rows" if "r_write" in name else None)
    assert X.shape == shape
    assert X.notna().all().all()


def test_geo_annotations_and_an_empty_table(reference):
    assert set(gnet.read_samples(reference / "formats" / "GSE285754_series_matrix.txt.gz").Sex) == {
        "male"
    }
    empty = reference / "formats" / "GSE99709_series_matrix.txt.gz"
    assert len(gnet.read_samples(empty)) == 12
    with pytest.raises(gnet.InputError, match="empty table"):
        gnet.read_matrix(empty)


GEO = (
    '!Series_title\t"A study"\n!Sample_geo_accession\t"a"\t"b"\n'
    '!Sample_characteristics_ch1\t"Sex: male"\t"Sex: female"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"a"\t"b"\n{}!series_matrix_table_end\n'
)
TOOLS = {
    "series.txt": GEO.format('"p"\t1\t2\n"q"\t3\t4\n'),
    "data.gct": "#1.2\n2\t2\nName\tDescription\ta\tb\np\tone\t1\t2\nq\ttwo\t3\t4\n",
    "counts.out": "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\n"
    "p\t1\t5\t9\t+\t5\t1\t2\nq\t2\t7\t9\t-\t3\t3\t4\n",
}


@pytest.mark.parametrize("name", TOOLS)
def test_formats_that_fix_where_the_genes_are(tmp_path, name):
    X = gnet.read_matrix(write(tmp_path, TOOLS[name], name))
    assert X.to_dict() == {"p": {"a": 1, "b": 2}, "q": {"a": 3, "b": 4}}


def test_a_series_without_values_still_gives_its_samples(tmp_path):
    path = write(tmp_path, GEO.format(""), "series.txt")
    assert gnet.read_samples(path).Sex.to_dict() == {"a": "male", "b": "female"}
    with pytest.raises(gnet.InputError, match="empty table"):
        gnet.read_matrix(path)


def test_a_sample_sheet_keeps_names_and_finds_types(tmp_path):
    text = "Cohort\n\nage;Sample;dose;ill;code\n53;01005;1,5;TRUE;007\nNA;NA;2;false;010\n"
    sheet = gnet.read_samples(write(tmp_path, text))
    assert sheet.index.tolist() == ["01005", "NA"]
    assert sheet.fillna(-1).to_dict("list") == {
        "age": [53, -1],
        "dose": [1.5, 2],
        "ill": [True, False],
        "code": ["007", "010"],
    }


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nNA\n",
        "\ufeffTP53 \r\n\r\nNA",
        "# from a database\nTF_name\nTP53\nNA\n",
        "TP53, NA",
        '"","x"\n"1","TP53"\n"2","NA"\n',
        "TP53\t9\nNA\t8\n",
    ],
)
def test_gene_lists(tmp_path, text):
    assert gnet.read_genes(write(tmp_path, text)) == ["TP53", "NA"]
