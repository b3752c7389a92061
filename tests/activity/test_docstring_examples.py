"""The examples in the docstrings of the first paper's functions and of optical flow print what they say."""

import doctest

import pytest

from footfall.api import flow, paper


@pytest.mark.parametrize("module", [flow, paper])
def test_the_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0
