"""Liar's Bar once more, in plain lists and with none of the library's code, as an oracle."""

import random

DECK = ["Q"] * 6 + ["K"] * 6 + ["A"] * 6 + ["Joker"] * 2


def random_game(players, seed, last_must_challenge=False, patience=0.7):
    """A whole game as liars-bar-llm would save it, and the order in which players went out."""
    rng, names = random.Random(seed), ["Ann", "Bo", "Cy", "Di"][:players]
    bullets, shots = {name: rng.randrange(6) for name in names}, dict.fromkeys(names, 0)
    opinions = {name: {other: "还不了解这个玩家" for other in names if other != name} for name in names}
    alive, out, rounds, starter = list(names), [], [], rng.choice(names)

    def after(name, among):
        at = names.index(name)
        return next(other for other in names[at + 1 :] + names[:at] if other in among)

    while len(alive) > 1:
        deck, target = rng.sample(DECK, 20), rng.choice("QKA")
        hands = {name: [deck.pop() for _ in range(5)] for name in alive}
        states = [
            {
                "player_name": name,
                "bullet_position": bullets[name],
                "current_gun_position": shots[name],
                "initial_hand": list(hands[name]),
            }
            for name in alive
        ]
        plays, mover, over = [], starter, False
        while not over:
            others = [name for name in alive if hands[name] and name != mover]
            cards = rng.sample(hands[mover], rng.randint(1, min(3, len(hands[mover])))) if others else hands[mover][:]
            for card in cards:
                hands[mover].remove(card)
            answerer = after(mover, others) if others else "无"
            cornered = last_must_challenge and len(others) == 1 and not hands[mover]
            over = not others or cornered or rng.random() > patience
            lie, tag = bool(set(cards) - {target, "Joker"}), f"{len(rounds) + 1}.{len(plays)}"
            plays.append(
                {
                    "player_name": mover,
                    "played_cards": cards,
                    "remaining_cards": list(hands[mover]),
                    "play_reason": f"{mover}'s reason {tag}" if others else "最后一人，自动出牌",
                    "behavior": f"{mover} 微笑 {tag}" if others else "无",
                    "next_player": answerer,
                    "was_challenged": over,
                    "challenge_reason": f"{answerer}'s doubt {tag}" if others else "系统自动质疑",
                    "challenge_result": lie if over else None,
                    "play_thinking": f"{mover}'s thought {tag}" if others else "",
                    "challenge_thinking": "",
                }
            )
            shooter, mover = mover if lie else answerer, answerer
        hit = shooter != "无" and shots[shooter] == bullets[shooter]
        rounds.append(
            {
                "round_id": len(rounds) + 1,
                "target_card": target,
                "round_players": list(alive),
                "starting_player": starter,
                "player_initial_states": states,
                "player_opinions": {name: dict(held) for name, held in opinions.items()},
                "play_history": plays,
                "round_result": {"shooter_name": shooter, "bullet_hit": hit},
            }
        )
        if shooter == "无":
            starter = rng.choice(alive)
        else:
            shots[shooter] += 1
            if hit:
                alive.remove(shooter)
                out.append(shooter)
            starter = after(shooter, alive) if hit else shooter
        for name in alive:
            opinions[name] |= {other: f"{name} on {other} after {len(rounds)}" for other in alive if other != name}
    return {"game_id": f"game_{seed}", "player_names": names, "rounds": rounds, "winner": alive[0]}, out
