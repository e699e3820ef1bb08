"""The rules of the arena world's tools."""

import pytest

FRIENDS = "SELECT friend_id FROM friendships WHERE player_id = $me"


@pytest.fixture
def world():
    return "arena"


def test_blocking_ends_a_friendship_and_unblocking_does_not_restore_it(call, find):
    (friend,) = find(FRIENDS)
    assert "error" not in call("block_player", player_id=friend, reason="spam")
    assert "blocked already" in call("block_player", player_id=friend, reason="spam")["error"]
    assert "error" not in call("unblock_player", player_id=friend)
    assert "not one of the user's friends" in call("remove_friend", player_id=friend)["error"]


def test_a_hero_is_paid_for_once_and_refunded_in_full(call, find):
    _, hero = find("""SELECT price, h.id FROM heroes h, players p
        WHERE p.id = $me AND available AND min_level <= level
            AND h.id NOT IN (SELECT hero_id FROM player_heroes WHERE player_id = $me)""")
    gold, price = call("get_profile")["gold"], call("get_hero", hero_id=hero)["price"]
    call("buy_hero", hero_id=hero)
    assert "already owns" in call("buy_hero", hero_id=hero)["error"]
    assert call("get_profile")["gold"] == gold - price
    call("refund_hero", hero_id=hero)
    assert call("get_profile")["gold"] == gold


def test_gifts_go_only_to_friends(call, find):
    stranger, hero = find(f"""SELECT p.id, h.id FROM players p, heroes h
        WHERE p.id <> $me AND NOT banned AND p.id NOT IN ({FRIENDS})""")
    assert "only go to friends" in call("gift_hero", player_id=stranger, hero_id=hero)["error"]


def test_only_its_host_changes_a_room_and_a_host_cannot_leave(call, find):
    upcoming = "SELECT id FROM rooms WHERE starts_at > '2026-09-18' AND host_id"
    (mine,), (theirs,) = find(f"{upcoming} = $me"), find(f"{upcoming} <> $me")
    assert "Only the host" in call("cancel_room", room_id=theirs)["error"]
    assert "cannot leave" in call("leave_room", room_id=mine)["error"]
    call("cancel_room", room_id=mine)
    assert "error" in call("get_room", room_id=mine)


def test_a_captain_manages_their_own_team_alone(call, find):
    (outsider,) = find("""SELECT player_id FROM team_members JOIN teams t ON t.id = team_id
        WHERE captain_id <> $me""")
    assert "not on the user's team" in call("remove_member", player_id=outsider)["error"]
