"""The cause that `lint PATH` must name on each tree. The codes are model-labelled."""

from tests.conformance.test_cases import ask, cases_with

__all__ = ["ask"]


@cases_with("lint")
def test_lint(case, ask):
    for path, code in case["lint"].items():
        findings = ask("lint", path)["findings"]
        serious = {found["code"] for found in findings if found["severity"] != "hint"}
        if code is None:
            assert not serious, path
        else:
            assert code in [found["code"] for found in findings], path
            assert serious <= {code}, path
