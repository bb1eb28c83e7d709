import liarsarena as la
from liarsarena.analysis.ablation import planned_episodes
from liarsarena.arena import Ablation, ArenaConfig


def test_conditions_that_were_never_begun_are_counted(tmp_path):
    def planned(folder):
        return planned_episodes(la.load(folder).episodes)

    values = {"episodes": 2, "players": ["tight", "loose"], "table": {"max_hands": 1}}
    conditions = [{"name": name, "table": {"ante": ante}} for ante, name in enumerate("abcd")]
    for name, tournament in Ablation(ArenaConfig.parse(values | {"conditions": conditions[:3]}), tmp_path).in_turn():
        tournament.play()
        if name == "b":
            break
    assert (planned(tmp_path), planned(tmp_path / "a")) == (6, 2)
    assert la.load(tmp_path).notice == "only 4 of 6 episodes are finished"
    run = la.arena.run(values | {"conditions": conditions}, tmp_path)  # A condition can be added later.
    assert (planned(tmp_path), len(run.episodes), run.notice) == (8, 8, None)
