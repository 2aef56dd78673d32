"""What editors, checkers and warning filters see."""

import doctest
import inspect
import pickle
import warnings

import numpy as np
import pytest

import gnet

FUNCTIONS = {n: f for n in gnet.__all__ if inspect.isfunction(f := getattr(gnet, n))}
MAIN = ["bmss", "cross_validate", "dependency_network", "association_network", "pc", "bootstrap"]


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"load", "from_r"}))
def test_signatures_are_explicit_and_a_typo_names_the_function(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    assert len(parameters) <= 32
    assert name == "bootstrap" or all(p.kind != p.VAR_KEYWORD for p in parameters.values())
    with pytest.raises(TypeError, match=rf"^{name}\(\) got .* 'sead'"):
        FUNCTIONS[name](*[gnet.pc, None] * (name == "bootstrap"), sead=1)


def test_a_typo_gets_a_suggestion():
    with pytest.raises(TypeError, match="Did you mean 'max_order'"):
        gnet.pc(None, maxorder=1)


def test_docstring_examples_run():
    with_examples = [name for name, function in FUNCTIONS.items() if ">>>" in function.__doc__]
    assert set(MAIN) <= set(with_examples)
    for name in with_examples:
        test = doctest.DocTestParser().get_doctest(
            FUNCTIONS[name].__doc__, {"gnet": gnet, "np": np}, name, None, 0
        )
        assert not doctest.DocTestRunner().run(test).failed


def test_warnings_can_be_filtered_by_class(rng):
    X = rng.normal(size=(30, 5))
    X[0, 0], X[:, 1] = np.nan, 1
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", gnet.LeftOutWarning)
        notes = gnet.bmss(X, X[:, 2] + rng.normal(size=30)).notes
    assert [(w.category, w.filename) for w in caught] == [(gnet.MissingValuesWarning, __file__)]
    categories = [note.category for note in pickle.loads(pickle.dumps(notes))]
    assert categories == [gnet.LeftOutWarning, gnet.MissingValuesWarning]
