def test_improve_runs_all_its_steps_through_either_route(either):
    either.write_tests(["write the changelog"], ["fix the bug"])
    record = either.run("improve", "notes", "--json").json
    assert record["description"]["after"] == "Well."
    assert (record["passed"], record["applied"]) == ({"before": 1, "after": 1}, False)
    assert either.count() == 6
