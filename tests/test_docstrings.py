"""Every public name documents all that it takes and what it gives."""

import inspect
import pydoc
import re

import pytest
from sklearn.base import BaseEstimator

import oncograph as og


def entries(docstring, title):
    section = re.search(rf"(?ms)^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", docstring)
    lines = re.findall(r"(?m)^(\S.*?)(?: : .*)?$", section[1]) if section else []
    return {name.strip(" *") for line in lines for name in line.split(",")}


@pytest.mark.parametrize("name", og.__all__)
def test_each_parameter_and_result_is_documented(name):
    public = getattr(og, name)
    docstring = inspect.getdoc(public)
    if public is og.InputError:
        assert "status 2" in docstring
        return
    documented = entries(docstring, "Parameters")
    if inspect.isclass(public) and not issubclass(public, BaseEstimator):
        documented |= entries(docstring, "Attributes")
    assert set(inspect.signature(public).parameters) - documented == set()
    if inspect.isfunction(public) and inspect.signature(public).return_annotation is not None:
        assert entries(docstring, "Returns")


def test_an_estimator_shows_its_own_defaults_and_no_foreign_parameter():
    assert "l2 : float, default=0.6\n" in og.CoxPH.__doc__
    assert entries(og.CoxPH.__doc__, "Parameters") == set(og.CoxPH().get_params())


def test_help_lists_the_public_names():
    text = pydoc.render_doc(og, renderer=pydoc.plaintext)
    assert [name for name in og.__all__ if not re.search(rf"(class |\n +){name}\(", text)] == []
