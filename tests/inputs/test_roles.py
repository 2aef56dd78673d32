"""What a column, a row or a label is taken for, in files as other tools write them."""

import gzip
import re
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy
from support import frame, noise

import gnet

STAR = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]


@pytest.fixture
def counts(rng):
    return frame(rng.integers(400, size=(6, 12)))


def same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_names=False, check_dtype=False)


@pytest.mark.parametrize("samples", [1, 6])
def test_htseq_has_no_header(samples, counts, tmp_path):
    counts = counts[:samples].rename(columns=lambda name: f"ENSG000{name[1:]}")
    counts.assign(__no_feature=9).T.to_csv(tmp_path / "c.tsv", sep="\t", header=False)
    same(gnet.read_matrix(tmp_path / "c.tsv", "rows"), counts.reset_index(drop=True))


@pytest.mark.parametrize("summaries", [STAR, ["no_feature", "ambiguous", "too_low_aQual"]])
@pytest.mark.parametrize("genes_in", ["rows", "columns"])
def test_summaries_are_no_genes_wherever_they_are(summaries, genes_in, counts, tmp_path):
    table = counts.copy()
    for name in summaries:
        table.insert(5, name, 40_000)
    (table.T if genes_in == "rows" else table).to_csv(tmp_path / "c.csv")
    with pytest.warns(gnet.LeftOutWarning, match=summaries[0]):
        same(gnet.read_matrix(tmp_path / "c.csv", genes_in), counts)


def test_annotation_is_known_or_asked_about(rng, tmp_path):
    X, path = noise(rng, 9, 12), tmp_path / "x.csv"
    about = pd.DataFrame({"LocusLinkID": range(700, 712), "CHROMOSOME": 3}, X.columns)
    about = about.assign(band=["0", "3_2.0_cM", "0"] * 4, StartPosition=range(12), EndPosition=99)
    for columns in (about, about.drop(columns="band")):
        columns.join(X.T).to_csv(path, index_label="probe")
        same(gnet.read_matrix(path, "rows"), X)
    about[["LocusLinkID"]].set_axis(["tss"], axis=1).join(X.T).to_csv(path, index_label="probe")
    with pytest.raises(gnet.InputError, match=r"'tss'.*samples="):
        gnet.read_matrix(path, "rows")
    same(gnet.read_matrix(path, samples=pd.DataFrame(index=X.index)), X)
    same(gnet.read_matrix(path, samples=["s1", "s2"]), X.loc[["s1", "s2"]])


@pytest.mark.parametrize("name", ["x.csv", "x.parquet"])
@pytest.mark.parametrize("header", ["gene", "Symbol"])
def test_row_numbers_name_no_genes(name, header, rng, tmp_path):
    X = noise(rng, 5, 4)
    table = X.T.rename_axis(header).reset_index().set_axis([600, 601, 640, 700])
    (table.to_csv if name == "x.csv" else table.to_parquet)(tmp_path / name)
    same(gnet.read_matrix(tmp_path / name, "rows"), X)


def test_the_column_of_names_can_be_chosen(rng, tmp_path):
    X = noise(rng, 5, 3)
    table = X.T.reset_index(names="symbol").set_axis(["p1", "p2", "p3"])
    table.to_csv(tmp_path / "x.csv", index_label="probe")
    same(gnet.read_matrix(tmp_path / "x.csv", "rows", names="symbol"), X)


@pytest.mark.parametrize("version", [2, 3])
def test_a_10x_folder_stays_sparse_and_matches_symbols(version, rng, tmp_path):
    values = rng.poisson(0.7, (60, 6))
    features = [f"ENSG{j}\tS{j}" + "\tGene Expression" * (version == 3) for j in range(6)]
    ending, opener = (".gz", gzip.open) if version == 3 else ("", open)
    with opener(tmp_path / f"matrix.mtx{ending}", "wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_array(values.T))
    cells = [f"AC{i}-1" for i in range(60)]
    for name, lines in {
        "features" if version == 3 else "genes": features,
        "barcodes": cells,
    }.items():
        with opener(tmp_path / f"{name}.tsv{ending}", "wt") as file:
            file.write("\n".join(lines) + "\n")
    for path in (tmp_path, tmp_path / f"matrix.mtx{ending}"):
        X = gnet.read_matrix(path)
        same(X.sparse.to_dense(), pd.DataFrame(values, cells, [f"ENSG{j}" for j in range(6)]))
    learned = gnet.dependency_network(X, regulators=["S0", "S1"], prior_edges=[("S0", "S3")])
    assert set(learned.ranking().source) == {"ENSG0", "ENSG1"}
    assert learned.network().nodes.symbol["ENSG4"] == "S4"


def test_a_bare_matrix_market_file_needs_its_orientation(tmp_path):
    scipy.io.mmwrite(tmp_path / "m.mtx", scipy.sparse.coo_array([[0, 1, 2], [3, 0, 0]]))
    with pytest.raises(gnet.InputError, match="genes_in"):
        gnet.read_matrix(tmp_path / "m.mtx")
    found = gnet.read_matrix(tmp_path / "m.mtx", "rows")
    assert found.to_numpy().tolist() == [[0, 3], [1, 0], [2, 0]]


def series(folder, *lines):
    table = '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n"p"\t1.5\t2.5\n'
    head = '!Series_title\t"t"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
    text = head + "".join(f"!Sample_characteristics_{line}\n" for line in lines) + table
    (folder / "s.txt").write_bytes(f"{text}!series_matrix_table_end\n".encode())
    assert gnet.read_matrix(folder / "s.txt").p.tolist() == [1.5, 2.5]
    return gnet.read_samples(folder / "s.txt").to_dict("list")


def test_geo_keeps_a_carriage_return_and_two_channels(tmp_path):
    assert series(tmp_path, 'ch1\t"note: a\rb"\t"note: c"') == {"note": ["a\rb", "c"]}
    found = series(tmp_path, 'ch1\t"age: 1"\t"age: 2"', 'ch2\t"age: 3"\t"age: 4"')
    assert found == {"age_ch1": [1, 2], "age_ch2": [3, 4]}


def test_a_gct_describes_its_samples(tmp_path):
    (path := tmp_path / "p.gct").write_text(
        "#1.3\n2\t3\t1\t2\nid\tpr_gene_id\ta\tb\tc\npert_type\tna\tctl\ttrt\ttrt\n"
        "dose\tna\t0\t1\t10\nx\t1859\t0.1\t0.2\t0.3\ny\t6197\t1.1\t1.2\t1.3\n"
    )
    sheet = pd.DataFrame({"pert_type": ["ctl", "trt", "trt"], "dose": [0, 1, 10]}, list("abc"))
    assert gnet.read_samples(path).to_dict() == sheet.to_dict()
    assert gnet.read_matrix(path).y.to_dict() == {"a": 1.1, "b": 1.2, "c": 1.3}


DRAWING = (
    b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    b'<Relationship Id="rId1" Target="../drawings/drawing1.xml" Type="http://schemas.'
    b'openxmlformats.org/officeDocument/2006/relationships/drawing"/></Relationships>'
)


@pytest.mark.parametrize("stated", [b"A1:D6", b"A1"])
def test_a_workbooks_stated_size_and_missing_drawing_are_ignored(stated, counts, tmp_path):
    """R's openxlsx states A1, and refers to a drawing that it does not write."""
    counts.T.to_excel(tmp_path / "good.xlsx")
    with zipfile.ZipFile(tmp_path / "good.xlsx") as good:
        parts = {name: good.read(name) for name in good.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet], changed = re.subn(rb'(?<=<dimension ref=")[^"]+', stated, parts[sheet])
    assert changed == 1
    with zipfile.ZipFile(tmp_path / "x.xlsx", "w") as book:
        for name, content in (parts | {"xl/worksheets/_rels/sheet1.xml.rels": DRAWING}).items():
            book.writestr(name, content)
    same(gnet.read_matrix(tmp_path / "x.xlsx", "rows"), counts)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
        (gzip.compress(b"X\n\0\0\0\3"), "gzip"),
        (b"PAR1\x15\x04\xff", "Parquet"),
        (b"\x80\x04\x95\0\0", "binary file"),
        (b"\x80\x04\x95\x01\x02\x03", "binary file"),
    ],
    ids=["hdf5", "rds", "parquet", "zeros", "controls"],
)
@pytest.mark.parametrize("reader", ["read_matrix", "read_samples", "read_genes", "read_network"])
def test_a_binary_file_is_called_what_it_is(content, kind, reader, tmp_path):
    (tmp_path / "x.dat").write_bytes(content)
    with pytest.raises(gnet.InputError, match=kind):
        getattr(gnet, reader)(tmp_path / "x.dat")


@pytest.mark.parametrize(
    "text",
    [
        "Sox2\nMyc\nTf\nKlf4\n",
        "Species\tSymbol\tFamily\n"
        + "".join(f"Mus\t{g}\tbHLH\n" for g in ["Sox2", "Myc", "Tf", "Klf4"]),
        "rank,acc,hit\n1,P1,Sox2\n2,P2,Myc\n3,P3,Tf\n4,P4,Klf4\n",
        '"x"\n"1" "Sox2"\n"2" "Myc"\n"3" "Tf"\n"4" "Klf4"\n',
        "sep=;\nGene list;\nSymbol;Family\nSox2;a\nMyc;b\nTf;c\nKlf4;d\n",
        "Values,Values\nSymbol,Family\nSox2,a\nMyc,b\nTf,c\nKlf4,d\n",
        "x\n1 Sox2\n2 Myc\n3 Tf\n4 Klf4\n",
    ],
)
def test_regulators_are_the_column_that_matches_the_data(text, rng, tmp_path):
    genes = ["Sox2", "Myc", "Tf", "Klf4"]
    X = noise(rng, 30, 6).set_axis([*genes, "Actb", "Gapdh"], axis=1)
    (path := tmp_path / "tfs.txt").write_text(text)
    assert gnet.read_genes(path, among=X.columns) == genes
    assert set(gnet.dependency_network(X, regulators=path).ranking().source) == set(genes)


def test_an_edge_table_as_a_gene_list_gives_its_regulators(tmp_path):
    (path := tmp_path / "e.csv").write_text("tf,target\nA,x\nA,y\nA,z\nB,x\n")
    assert gnet.read_genes(path) == ["A", "B"]
    with pytest.warns(gnet.InterpretationWarning, match="'tf', 'target'"):
        assert gnet.read_genes(path, among=list("ABxyz")) == ["A", "B"]
    assert gnet.read_genes(path, column="target") == ["x", "y", "z"]


def test_transferrin_is_no_header(tmp_path):
    (tmp_path / "tfs.txt").write_text("Tf\nSox2\nMyc\n")
    assert gnet.read_genes(tmp_path / "tfs.txt") == ["Tf", "Sox2", "Myc"]


@pytest.mark.parametrize("labels", [("1:DECEASED", "0:LIVING"), ("Dead", "Alive"), ("R", "NR")])
def test_a_cbioportal_sheet_gives_a_cox_fit(labels, rng, tmp_path):
    X = noise(rng, 50, 5)
    months, event = np.exp(-X.g1).round(3), np.arange(50) % 4 > 0
    sheet = pd.DataFrame({"OS_STATUS": np.where(event, *labels), "OS_MONTHS": months})
    remarks = "#Patient\tStatus\tMonths\n#Id\tAlive?\tTime\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\n"
    (tmp_path / "p.txt").write_text(remarks + sheet.to_csv(sep="\t", index_label="PATIENT_ID"))
    found, options = gnet.read_samples(tmp_path / "p.txt"), {}
    assert found.shape == (50, 2)
    if labels[0] == "R":
        with pytest.raises(gnet.InputError, match="positive="):
            gnet.bmss(X, found)
        options = {"positive": "R"}
    fit = gnet.bmss(X, found, **options)
    expected = gnet.bmss(X, pd.DataFrame({"time": months, "event": event.astype(int)}))
    assert fit.family == "cox"
    pd.testing.assert_series_equal(fit.inclusion, expected.inclusion)


@pytest.mark.parametrize("slip", ["bénin.", unicodedata.normalize("NFD", "bénin")])
def test_a_lone_misspelt_label_is_named(slip, rng):
    with pytest.raises(gnet.InputError, match=re.escape(ascii(slip))):
        gnet.bmss(noise(rng, 21, 4), ["bénin", "malin"] * 10 + [slip])


def test_a_lone_class_and_class_codes_get_a_note(rng):
    X = noise(rng, 21, 4)
    with pytest.warns(gnet.InterpretationWarning, match="'tumor'"):
        gnet.bmss(X, ["tumour", "normal"] * 10 + ["tumor"])
    with pytest.warns(gnet.InterpretationWarning, match="family="):
        assert gnet.bmss(X, np.arange(21) % 4 + 1).family == "linear"


@pytest.mark.parametrize("through_files", [False, True])
def test_predict_takes_the_same_repeat_as_the_fit(through_files, rng, tmp_path):
    def named(X):
        X = X.set_axis(["A", "A", "B", "C"], axis=1)
        X.T.to_csv(tmp_path / "x.csv")
        return gnet.read_matrix(tmp_path / "x.csv", "rows") if through_files else X

    old, new = noise(rng, 40, 4), noise(rng, 40, 4)
    fit = gnet.bmss(named(old.assign(g1=old.g1 - 1)), old.g0 + rng.normal(0, 0.05, 40))
    fit.save(tmp_path / "fit.gnet")
    for model in (fit, gnet.load(tmp_path / "fit.gnet")):
        assert model.predict(named(new.assign(g1=new.g1 + 1))).corr(new.g0) > 0.99


def test_selected_indexes_the_data(rng):
    X = noise(rng, 40, 5)
    same(
        X[gnet.bmss(X, X.g1 * 2 + X.g3 + rng.normal(0, 0.1, 40)).selected].sort_index(axis=1),
        X[["g1", "g3"]],
    )
