import csv
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import liarsarena as la
from liarsarena.baselines.liars_bar.exact import exploitability
from liarsarena.baselines.liars_bar.scripted import Honest
from liarsarena.baselines.rl.network import load_policy
from liarsarena.baselines.rl.recipes import Turn
from tests.support import SLOW

torch = pytest.importorskip("torch", reason="needs the extra [train]")
torch.set_num_threads(1)

from liarsarena.baselines.rl.ppo import FINAL, PENDING, PPO, PPOSettings, credit, estimate_advantages  # noqa: E402
from liarsarena.baselines.rl.runs import Training  # noqa: E402

TINY = {"hidden": [16], "num_envs": 32, "minibatch": 128}
STEP = st.tuples(st.integers(0, 2), st.lists(st.integers(-9, 9), min_size=3, max_size=3), st.booleans())


@given(st.lists(STEP, min_size=1, max_size=30))
def test_a_decisions_return_is_all_that_its_own_seat_is_paid_from_then_on(steps):
    latest, count = np.full((1, 3), PENDING), len(steps)
    earned, successors = np.empty(count, np.float32), np.empty(count, np.int64)
    for row, (seat, paid, ends) in enumerate(steps):
        credit(latest, row, np.array([seat]), np.array([paid], float), np.array([ends]), earned, successors)
    values, advantages = np.arange(count, dtype=np.float32), np.empty(count, np.float32)
    estimate_advantages(earned, values, successors, 0, 1.0, advantages)
    for row, (seat, _, _) in enumerate(steps):
        end = next((later for later in range(row, count) if steps[later][2]), None)
        if end is None:
            assert np.isnan(advantages[row])
        else:
            assert advantages[row] + values[row] == sum(paid[seat] for _, paid, _ in steps[row : end + 1])


def test_a_carried_decision_bootstraps_from_the_first_of_the_next_batch():
    earned, values, advantages = np.float32([1, 2, 4]), np.float32([10, 20, 50]), np.empty(3, np.float32)
    estimate_advantages(earned, values, np.array([1, 2, FINAL]), 2, 0.5, advantages)
    assert advantages.tolist() == [1 + 20 - 10 + 0.5 * 32, 2 + 50 - 20, 4 - 50]


@pytest.mark.parametrize(("game", "table"), [("poker", {"stacks": [30, 9, 200], "bet_sizes": [1]}), ("liars_bar", {})])
def test_every_decision_is_learned_from_once(game, table, monkeypatch):
    ppo, learned = PPO(game, table, PPOSettings(**TINY | {"steps": 2})), []
    monkeypatch.setattr(
        ppo, "_learn", lambda rows, advantages, chosen, *_: learned.extend(advantages[chosen]) or [0] * 3
    )
    for _ in range(100):
        ppo.improve(0)
    assert np.isfinite(learned).all()
    assert len(learned) + ppo._carried == ppo.decisions == 100 * 2 * 32


def test_a_split_pot_closes_its_hand():
    ppo = PPO("poker", {"num_players": 2, "cash": True}, PPOSettings(**TINY | {"num_envs": 256}))
    turn, splits = ppo._turn, 0
    for step in range(1, 17):  # Checked down, a hand takes eight decisions.
        seen, rewards, terminated, _, info = ppo.envs.step(np.ones(256, int))
        before, turn = turn, Turn(info["seat"], *seen.values())
        paid, settled = ppo.recipe.settle(ppo.envs.settings, before, turn, rewards, terminated)
        assert (settled == (step % 8 == 0)).all()
        splits += (settled & ~paid.any(1)).sum()
    assert splits


def test_a_limit_on_rounds_loses_no_shot():
    rows = [PPO("liars_bar", table, PPOSettings(**TINY))._play() for table in ({"max_rounds": 1}, {})]
    assert rows[0].earned.any()
    assert rows[0].earned.tolist() == rows[1].earned.tolist()


def test_a_sparring_partner_moves_at_its_tables_and_is_not_learned_from():
    ppo = PPO("liars_bar", {"num_players": 2}, PPOSettings(**TINY, sparring=("honest",)))
    turn = ppo._turn
    rows = ppo._play()
    theirs = np.flatnonzero((np.arange(32) % 2 == 1) & (turn.seats == 1))
    assert np.flatnonzero(~rows.is_own[:32]).tolist() == theirs.tolist() != []
    assert (rows.actions[theirs] == Honest().batch(turn.observations[theirs], turn.masks[theirs]).argmax(1)).all()


def test_a_short_run_becomes_harder_to_exploit():
    ppo = PPO("liars_bar", {"num_players": 2}, PPOSettings(hidden=(32,), minibatch=512))
    before = exploitability(ppo.policy())
    for batch in range(50):
        ppo.improve(batch / 50)
    assert exploitability(ppo.policy()) < before - 0.1


@pytest.mark.skipif(not SLOW, reason="trains for minutes")
def test_the_default_runs_reach_their_marks(tmp_path):
    *_, duel = Training(tmp_path / "duel", game="liars_bar", table={"num_players": 2}, episodes=0)
    assert duel["exploitability"] < 0.03
    *_, poker = Training(tmp_path / "poker", game="poker", table={"num_players": 2}, decisions=12e6, episodes=5000)
    assert all(poker[f"vs_{name}"] > poker[f"vs_{name}_margin"] for name in ("random", "calling", "tight"))


def test_a_stopped_run_resumes_with_its_weights_its_optimizer_and_its_curves(tmp_path):
    plan = {"game": "liars_bar", "ppo": TINY, "decisions": 2048, "checkpoints": 2, "episodes": 0}
    first = Training(tmp_path, **plan)
    running = iter(first)
    point = next(running)
    with pytest.raises(ValueError, match="another process is training"):
        next(iter(Training(tmp_path, **plan)))
    running.close()
    second = Training(tmp_path, **plan)
    np.testing.assert_equal(second.ppo.state(), first.ppo.state())
    assert [one["decisions"] for one in second] == [2048]
    with (tmp_path / "curves.csv").open() as file:
        assert [float(row["value_loss"]) for row in csv.DictReader(file)][:-1] == [point["value_loss"]]
    with pytest.raises(ValueError, match="has num_players = 4, not 3"):
        Training(tmp_path, **plan, table={"num_players": 3})
    arrays = dict(np.load(tmp_path / "training.npz"))
    np.savez(tmp_path / "training.npz", **{name: array for name, array in arrays.items() if name != "magnet_0"})
    with pytest.raises(ValueError, match="not a whole checkpoint: magnet_0 is missing"):
        Training(tmp_path, **plan)


def test_a_run_stopped_before_its_first_checkpoint_leaves_the_folder_free(tmp_path):
    plan = {"game": "liars_bar", "ppo": TINY, "checkpoints": 1, "episodes": 0}
    mistaken = Training(tmp_path, **plan, decisions=10**9)
    mistaken.on_batch = sys.exit
    with pytest.raises(SystemExit):
        list(mistaken)
    assert len(list(Training(tmp_path, **plan, decisions=512))) == 1


def test_the_command_makes_an_agent_that_plays_a_tournament_without_torch(cli, tmp_path):
    options = ["--players", 2, "--table", "max_hands=2", "--ppo", "num_envs=32", "--decisions", "1e3", "--episodes", 8]
    code, printed = cli("train", "poker", *options, "--checkpoints", 2, "--out", "mine")
    assert (code, printed.count("vs tight")) == (0, 2)
    assert "<svg" in (tmp_path / "mine/curves.svg").read_text()
    (tmp_path / "arena.toml").write_text(
        'episodes = 2\nworkers = 1\nplayers = [{name = "mine", agent = "mine/agent.npz"}, {agent = "calling"}]'
    )
    program = "import sys; sys.modules['torch'] = None; from liarsarena.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, "run", "arena.toml", "--out", "match"], cwd=tmp_path, check=True)
    assert set(la.load(tmp_path / "match").results.player) == {"mine", "calling"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pokr"], "did you mean 'poker'"),
        (["poker", "--ppo", "hiden=[8]"], "did you mean 'hidden'"),
        (["poker", "--table", "cash"], "expected NAME=VALUE"),
        (["poker", "--minutes", 1, "--decisions", 5], "not both"),
        (["poker", "--ppo", "sparring=['tight']"], "tight cannot spar"),
        (["poker", "--ppo", "sparring=[random]"], "words in quotes"),
        (["poker", "--players", 2, "--table", "num_players=3"], "--players says 2"),
        (["poker", "--ppo", "num_envs=65536", "--ppo", "steps=1024"], "num_envs times steps"),
        (["poker", "--minutes", 0], "greater than 0"),
    ],
)
def test_the_command_names_a_mistake(cli, arguments, message):
    code, printed = cli("train", *arguments)
    assert code == 1
    assert message in printed


def test_the_numpy_agent_plays_as_the_torch_network_does(tmp_path):
    from liarsarena.baselines.rl.ppo import forward

    ppo = PPO("poker", {"num_players": 3}, PPOSettings(**TINY, learning_rate=0.05))
    for _ in range(5):
        ppo.improve(0)
    ppo.policy().save(tmp_path / "agent.npz")
    _, seen, masks = ppo._turn
    logs, _ = forward(ppo.average, ppo.recipe.describe(seen)[0], ppo._prior_logits(masks.astype(np.float32)))
    np.testing.assert_allclose(load_policy(tmp_path / "agent.npz").batch(seen, masks), logs.exp().T, atol=1e-5)


def test_a_file_that_is_no_checkpoint_is_refused_and_never_unpickled(tmp_path):
    path = tmp_path / "agent.npz"
    PPO("liars_bar", settings=PPOSettings(**TINY)).policy().save(path)
    whole, arrays, pickled = path.read_bytes(), dict(np.load(path)), io.BytesIO()
    with pytest.raises(ValueError, match="plays liars_bar, not poker"):
        load_policy(path, "poker")
    np.savez(pickled, layer_0=np.array([print], object))
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("notes.txt", "hello")
    for content in (b"", whole[: len(whole) // 2], pickled.getvalue(), other.getvalue()):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"not a whole checkpoint|holds no agent"):
            load_policy(path)
    for change in ({"layer_1": arrays["layer_1"][1:]}, {"layer_0": arrays["layer_0"] * np.nan}, {"format": 99}):
        np.savez(path, **arrays | change)
        with pytest.raises(ValueError, match=r"holds no agent|has format 99"):
            load_policy(path)
    for change in ({"layer_0": arrays["layer_0"][1:]}, {"bet_sizes": 1.0}):
        np.savez(path, **arrays | change)
        with pytest.raises(ValueError, match="do not fit"):
            load_policy(path)


def test_a_damaged_checkpoint_is_refused_by_name_or_loads_unchanged(tmp_path):
    path, policy = tmp_path / "agent.npz", PPO("liars_bar", settings=PPOSettings(**TINY)).policy()
    policy.save(path)
    whole = path.read_bytes()
    for place in range(len(whole) - 450, len(whole)):  # The archive's directory, which no checksum covers.
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            np.testing.assert_equal(load_policy(path).layers, policy.layers)
        except ValueError as error:
            if "agent.npz" not in str(error):
                raise
