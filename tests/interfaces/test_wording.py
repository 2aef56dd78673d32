import pytest

from gnet.output.wording import for_r, for_shell, label_of


@pytest.mark.parametrize(
    ("python", "r", "shell"),
    [
        ("Use rescale=True.", "Use rescale = TRUE.", "Use --rescale."),
        ("rescale=False takes them", "rescale = FALSE takes them", "--no-rescale takes them"),
        ("transform='none' does", 'transform = "none" does', "--transform none does"),
        ("The gene 'rescale=True' is", "The gene 'rescale=True' is", "The gene 'rescale=True' is"),
    ],
)
def test_advice_is_worded_for_the_interface(python, r, shell):
    assert for_r(python) == r
    assert for_shell({"rescale", "transform"})(python) == shell


def test_labels_fall_back_gene_by_gene_and_keep_whole_words():
    labels = {"a": "Cystatin C (amyloid angiopathy)", "b": " ", "c": float("nan")}
    assert [label_of(name, labels, 16) for name in "abcd"] == ["Cystatin C …", "b", "c", "d"]
