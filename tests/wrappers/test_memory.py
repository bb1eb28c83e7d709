import gc
import json
import random
from types import BuiltinFunctionType, FunctionType, ModuleType

import pytest

import liarsarena as la
from liarsarena.analysis.memory import memory_table
from liarsarena.core import registry
from liarsarena.core.env import GameEnv
from liarsarena.core.menu import Menu
from liarsarena.records.verify import verify
from liarsarena.wrappers import Lifetime, Memory, Notes, Recorder
from tests.support import random_action, walk


class Diarist:
    """Adds a mark to its notebook after each round, and keeps all that it is handed."""

    def __init__(self):
        self.decisions, self.reflections = [], []

    def act(self, decision):
        self.decisions.append(decision)
        move = next(move for move in decision.legal_moves if move.name not in ("fold", "pass"))
        return la.Choice(move, f"reason {len(self.decisions)}")

    def reflect(self, reflection):
        self.reflections.append(reflection)
        mark = f"{reflection.seed % 1000:03},"
        return Notes(
            (reflection.notes.notebook or "") + mark, {alias: f"{alias} lies" for alias in reflection.subjects}
        )


def keep_all(lifetime, latest):
    return Notes((lifetime.notebook or "") + "|" + latest.notebook)


def poker(hands=2, **settings):
    return la.poker_v0(**{"num_players": 2, "max_hands": hands} | settings)


def test_the_first_layer():
    diarist = Diarist()
    la.play(Memory(poker(12), recent_events=5), [diarist, "calling"], seed=0)
    first, second, *_, last = diarist.decisions
    assert (first.memory.names, first.memory.recent, first.memory.reasoning) == (("Player 1", "Player 2"), (), ())
    assert [line.split(": ")[1] for line in second.memory.reasoning] == ['"reason 1"']
    assert len(last.memory.reasoning) == 3
    assert len(last.memory.recent) == 5
    assert last.memory.recent[-1].startswith("Hand 11 ends")
    assert last.memory.habits["Player 2"].startswith("11 hands")
    assert len(last.memory.notes.notebook) == 4 * 11


def test_a_reflection_ends_with_its_round_even_when_several_end_in_one_step():
    diarist = Diarist()
    env = Memory(poker(6, num_players=2, stacks=5, cash=True))  # The blinds put both all in, so nobody ever acts.
    la.play(env, [diarist, "calling"], seed=0)
    assert not diarist.decisions
    for hand, reflection in enumerate(diarist.reflections, 1):
        assert reflection.story[0].startswith(f"Hand {hand}:")
        assert reflection.story[-1].startswith(f"Hand {hand} ends")
        assert reflection.habits["Player 1"].startswith(f"{hand} hand")
        assert len(reflection.notes.notebook or "") == 4 * (hand - 1)
    assert diarist.reflections[-1].standings["Player 1"] == env.outcome().rewards[0]
    assert len(diarist.reflections) == 6


def test_all_three_layers_are_recorded_and_opinions_follow_the_alias(tmp_path):
    env = Recorder(Memory(la.liars_bar_v0(num_players=3), "normal"), tmp_path)
    la.play(env, [Diarist(), "random", "random"], seed=0)
    la.play(env, ["random", "random", again := Diarist()], seed=1)
    assert again.decisions[0].memory.names == ("Player 2", "Player 3", "Player 1")
    assert again.decisions[0].memory.notes.opinions == {"Player 2": "Player 2 lies", "Player 3": "Player 3 lies"}
    table = memory_table(la.load(tmp_path).episodes).query("player == 'Diarist' and episode == 1")
    assert (table["layer"] == 1).sum() == len(again.decisions)
    seeded = table.query("layer == 2 and round == 0").dropna()
    assert seeded[["about", "text"]].to_numpy().tolist() == [["random", "Player 2 lies"], ["random-2", "Player 3 lies"]]
    assert table.query("layer == 3")["text"].iloc[0] == table.query("layer == 2 and about.isna()")["text"].iloc[-1]
    assert [verdict.status for verdict in verify(env.path)] == ["match"]


@pytest.mark.parametrize(("seeding", "lengths"), [("fresh", [0, 0]), ("normal", [8, 16]), ("past", [8, 8])])
def test_seeding(tmp_path, seeding, lengths):
    store = tmp_path / "notes.store"
    la.play(Memory(poker(), store=store), [Diarist(), "calling"], seed=0)
    before, diarists = store.read_bytes(), [Diarist(), Diarist()]
    for seed, diarist in enumerate(diarists, 1):
        la.play(Memory(poker(), seeding, store), [diarist, "calling"], seed=seed)
    assert [diarist.decisions[0].memory.notes.size for diarist in diarists] == lengths
    assert (store.read_bytes() == before) == (seeding == "past")


@pytest.mark.parametrize("seeding", ["fresh", "normal"])
def test_a_text_file_or_a_run_is_never_overwritten_as_a_store(tmp_path, seeding):
    (notes := tmp_path / "notes.MD").write_text("They call too much.")
    for store in (notes, tmp_path):
        with pytest.raises(ValueError, match="would be overwritten"):
            Memory(poker(), seeding, store)
    la.play(Memory(poker(), "normal", Lifetime.load(notes)), [diarist := Diarist(), "calling"], seed=0)
    assert diarist.decisions[0].memory.notes.notebook == notes.read_text() == "They call too much."


@pytest.mark.parametrize(("saved", "words"), [(b" \r\n", "is empty"), ("Notes".encode("utf-16-le"), "plain UTF-8")])
def test_a_file_that_holds_no_notes_is_refused(tmp_path, saved, words):
    (tmp_path / "notes.txt").write_bytes(saved)
    with pytest.raises(ValueError, match=words):
        Memory(poker(), "past", tmp_path / "notes.txt")


def test_no_alias_is_given_twice():
    lifetime = Lifetime(format="liarsarena-lifetime", aliases={"kept": "Player 2"})
    assert [lifetime.alias(name) for name in ("new", "kept", "newer")] == ["Player 3", "Player 2", "Player 4"]


@pytest.mark.parametrize(("written", "shown"), [("x" * 1000, "x" * 1000), ('"' * 5000, '"' * 4000 + "...")], ids=len)
def test_reasoning_comes_back_whole_up_to_a_bound(written, shown):
    diarist = Diarist()
    diarist.act = lambda decision: la.Choice(Diarist.act(diarist, decision).move, written)
    la.play(Memory(poker(1)), [diarist, "calling"], seed=0)
    later = diarist.decisions[1]
    assert later.memory.reasoning in [(f"{move}: {json.dumps(shown)}",) for move in ("call", "check")]
    assert f"Player 1 thinks: {json.dumps(shown)}" in diarist.reflections[0].story
    assert json.dumps(shown) in later.tools["search_log"]("thinks")


def test_the_games_own_words_are_never_cut():
    class Wordy(type(poker())):
        narrate = staticmethod(lambda event, names: "word " * 2000)

    la.play(Memory(Wordy(num_players=2, max_hands=2)), [diarist := Diarist(), "calling"], seed=0)
    assert set(diarist.decisions[-1].memory.recent) == {diarist.reflections[0].story[0]} == {"word " * 2000}


def test_an_emptied_notebook_falls_back_on_the_lifetime_store():
    env, forgetful = Memory(poker(), "normal"), Diarist()
    forgetful.reflect = lambda reflection: ""
    for seed, diarist in enumerate([Diarist(), forgetful, last := Diarist()]):
        la.play(env, [diarist, "calling"], seed=seed)
    assert last.decisions[0].memory.notes == forgetful.decisions[0].memory.notes != Notes()


def test_notes_over_the_limit_leave_the_old_ones():
    env, diarist = Memory(poker()), Diarist()
    diarist.reflect = lambda reflection: "x" * (15_999 + reflection.round)
    la.play(env, [diarist, "calling"], seed=0)
    assert env.notes(0).size == 16_000


def tournament(folder, **settings):
    players = [{"name": "diarist", "agent": "diarist"}, "calling"]
    return la.arena.run({"episodes": 6, "seed": 0, "table": {"max_hands": 2}, "players": players} | settings, folder)


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setitem(registry._agents[None], "diarist", Diarist)


def test_no_memory_crosses_between_replays_of_a_deal(tmp_path, registered):
    run = tournament(tmp_path, duplicate=True, memory={"seeding": "normal"}, workers=1)
    notes = memory_table(run.episodes).query("layer == 2")
    seeded, final = (notes.query(f"round == {round}").set_index("episode")["text"].to_dict() for round in (0, 2))
    assert final[0] != final[1]
    assert seeded == {episode: final[episode - 2] for episode in range(2, 6)}


def test_a_store_reaches_another_run_only_by_its_path_and_on_other_deals(tmp_path, registered):
    first = tournament(tmp_path / "first", memory={"consolidate": "tests.wrappers.test_memory:keep_all"})
    finals = memory_table(first.episodes).query("layer == 2 and round == 2")["text"]
    kept = Lifetime.load(tmp_path / "first").players["diarist"].consolidated.notebook
    assert kept == "".join(f"|{text}" for text in finals)
    past = {"seeding": "past", "past": str(tmp_path / "first")}
    with pytest.raises(ValueError, match="the very deals"):
        tournament(tmp_path / "second", memory=past)
    second = tournament(tmp_path / "second", memory=past, seed=1)
    assert memory_table(second.episodes).query("round == 0")["text"].tolist() == [kept] * 6
    (tmp_path / "summary.txt").write_text("They call too much.\r\n", "utf-8-sig")
    third = tournament(tmp_path / "third", memory=past | {"past": str(tmp_path / "summary.txt")})
    assert set(memory_table(third.episodes).query("round == 0")["text"]) == {"They call too much."}


CODE = type | ModuleType | BuiltinFunctionType  # Through these, all of the interpreter is in reach.


def reachable(root):
    seen, stack = {}, [root]
    while stack:
        if id(thing := stack.pop()) not in seen and not issubclass(type(thing), CODE):
            seen[id(thing)] = thing
            is_function = isinstance(thing, FunctionType)
            stack += list(thing.__closure__ or ()) if is_function else gc.get_referents(thing)
    return list(seen.values())


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_a_decision_holds_no_way_to_the_true_state(game):
    env = Memory(la.make(game, num_players=3))
    for _ in walk(env, 0, limit=25):
        if not env.is_over:
            decision, true = env.decision(), env.unwrapped
            hidden = {id(event.data) for event in true._whole_log().events if not event.seen_by(decision.view.seat)}
            found = reachable(decision)
            assert not {id(true), id(env), id(true._state), *hidden} & set(map(id, found))
            assert [copy.episode_seed != true.episode_seed for copy in found if isinstance(copy, GameEnv)] == [True]


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_a_preview_is_the_same_whatever_is_hidden_and_however_often(game):
    def previews(env):
        decision = Memory(env)
        decision.env.reset = lambda **_: None  # Wrap the game where it stands.
        decision.reset()
        decision = decision.decision(seed=3)
        menu = Menu(decision.legal_moves).moves
        return [decision.tools["preview"](key, move.min_amount) for key, move in menu.items() for _ in range(2)]

    rng, env = random.Random(0), la.make(game, num_players=3)
    for seed in range(10):
        env.reset(seed=seed)
        while not env.is_over and env.round < 3:
            told = previews(env.clone())
            assert told == previews(env.resample(env.agent_selection, seed))
            assert told[::2] == told[1::2]
            env.step(random_action(env, rng))


def test_the_log_can_be_searched_and_paged():
    diarist = Diarist()
    la.play(Memory(poker(20)), [diarist, "calling"], seed=0)
    search = diarist.decisions[-1].tools["search_log"]
    dealt = search("is dealt").splitlines()[1:]
    assert [line.split(" is dealt")[0] for line in dealt] == [f"[hand {hand}] Player 1" for hand in range(1, 21)]
    pages = int(search().split()[3].rstrip(","))
    lines = [line for page in range(pages, 0, -1) for line in search(page=page).splitlines()[1:]]
    assert lines[0].startswith("[hand 1] Hand 1: blinds")
    assert [json.loads(line.split("thinks: ")[1]) for line in lines if "thinks" in line] == [
        f"reason {number}" for number in range(1, len(diarist.decisions))
    ]
    assert "hand 2]" not in diarist.decisions[0].tools["search_log"]()


def test_a_game_adds_tools_of_its_own():
    class Own(type(poker())):
        def look_up_rules(self, query):
            return f"Rule {query}"

        def tools(self, names):
            return {"round": lambda: str(self.round)}

    env = Memory(Own(num_players=2))
    env.reset(seed=0)
    assert (env.decision().tools["round"](), env.decision().tools["rules"]("7")) == ("1", "Rule 7")


def test_a_loop_that_never_reflects_is_recorded_whole(tmp_path):
    env = Recorder(Memory(poker()), tmp_path)
    env.reset(seed=0)
    for _ in env.agent_iter():
        env.step(None if env.is_over else 1)
    assert la.load(tmp_path).episodes[0].outcome == env.outcome()
    with pytest.raises(ValueError, match="Recorder goes outside"):
        Memory(env)
