import inspect

import pytest

import eigenshape as es


def public_functions():
    for name in es.__all__:
        member = getattr(es, name)
        if inspect.isclass(member):
            for method, function in inspect.getmembers(member, callable):
                is_public = method == "__init__" or not method.startswith("_")
                if is_public and getattr(function, "__module__", "").startswith("eigenshape"):
                    yield pytest.param(function, id=f"{name}.{method}")
        elif callable(member):
            yield pytest.param(member, id=name)


@pytest.mark.parametrize("function", list(public_functions()))
def test_signatures_can_be_read_though_imports_are_late(function):
    assert inspect.signature(function).return_annotation is not inspect.Signature.empty
