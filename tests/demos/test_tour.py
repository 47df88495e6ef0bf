from tagwright.demos import tour
from tagwright.evals.results import read_run
from tagwright.evals.suite import checked_suite


def test_with_no_torch_the_demo_compares_the_taggers_and_shows_their_true_order(cli, monkeypatch, tmp_path):
    async def no_calls(say):
        pass

    monkeypatch.setattr(tour, "call_the_tools", no_calls)
    monkeypatch.setattr(tour, "find_spec", lambda name: None)
    assert "Prompts are left out" in cli("demo", "--out", tmp_path).stdout
    results, _ = read_run(tmp_path)
    orders = [[row.name for row in results.on(dataset)] for dataset in results.datasets]
    assert orders == [["bert", "crf", "hmm"]] * 2
    assert all("hmm" in dataset.recommendation.excluded for dataset in results.datasets)


def test_prompts_get_only_the_short_samples():
    suite = checked_suite(tour.suite_settings({"llm": "org/m", "base_url": "http://127.0.0.1:1/v1"}), "The demo")
    short = [each.name for each in suite.data if each.train]
    assert [each.data for each in suite.systems] == [[], [], [], short, short]
