"""The cause that `why` must name on each recorded tree. The codes are model-labelled."""

from tests.conformance.test_cases import ask, cases_with

__all__ = ["ask"]


@cases_with("why")
def test_why(case, ask):
    for name, code in case["why"].items():
        causes = ask("why", name)["causes"]
        serious = {cause["code"] for cause in causes if cause["severity"] != "hint"}
        if code is None:
            assert not serious, name
        else:
            assert code in [cause["code"] for cause in causes], name
            assert len(serious - {code}) <= 2, name
