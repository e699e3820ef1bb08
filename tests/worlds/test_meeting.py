"""The rules of the meeting world's tools."""

import pytest

TOMORROW = "2026-09-10"


@pytest.fixture
def world():
    return "meeting"


BOOKED_AND_ANSWERED = f"""SELECT m.id, m.day, m.starts, m.ends FROM meetings m
    JOIN bookings b ON b.meeting_id = m.id JOIN invitees i ON i.meeting_id = m.id
    WHERE m.organiser_id = $me AND m.day >= '{TOMORROW}' AND i.response = 'accepted'"""


def test_shortening_a_meeting_keeps_its_room_and_responses_and_moving_it_does_not(call, find):
    meeting, day, starts, ends = find(BOOKED_AND_ANSWERED)
    before = call("get_meeting", meeting_id=meeting)
    sooner = f"{starts[:4]}5"
    call("reschedule_meeting", meeting_id=meeting, day=day, starts=starts, ends=sooner)
    assert call("get_meeting", meeting_id=meeting) == before | {"ends": sooner}

    call("reschedule_meeting", meeting_id=meeting, day=day, starts=starts, ends=ends)
    after = call("get_meeting", meeting_id=meeting)
    assert after["room_id"] is None
    assert {each["response"] for each in after["invitees"]} == {"pending"}


def test_cancelling_withdraws_the_invitations_and_the_room_for_good(call, find):
    meeting, day, starts, ends = find(BOOKED_AND_ANSWERED)
    call("cancel_meeting", meeting_id=meeting)
    after = call("get_meeting", meeting_id=meeting)
    assert (after["cancelled"], after["room_id"], after["invitees"]) == (True, None, [])
    refusal = call("reschedule_meeting", meeting_id=meeting, day=day, starts=starts, ends=ends)
    assert "cancelled" in refusal["error"]


def test_inviting_someone_again_wipes_their_response(call, find):
    meeting, *_ = find(BOOKED_AND_ANSWERED)

    def responses():
        return {each["id"]: each["response"] for each in call("get_meeting", meeting_id=meeting)["invitees"]}

    person, _ = find(f"""SELECT p.id, p.name FROM invitees i JOIN people p ON p.id = i.person_id
        WHERE i.meeting_id = '{meeting}' AND i.response = 'accepted' AND p.left_on IS NULL""")
    before = responses()
    call("invite_people", meeting_id=meeting, person_ids=[person])
    assert responses() == before | {person: "pending"}


def test_a_room_is_never_double_booked_but_may_be_booked_back_to_back(call, find):
    (room,) = find("SELECT r.id FROM rooms r JOIN people p ON p.site_id = r.site_id WHERE p.id = $me")

    def book(starts, ends):
        meeting = call("create_meeting", title="Late", day=TOMORROW, starts=starts, ends=ends)
        return call("book_room", meeting_id=meeting["id"], room_id=room)

    assert book("20:00", "21:00")["room_id"] == room
    assert "already booked" in book("20:59", "22:00")["error"]
    assert book("21:00", "22:00")["room_id"] == room


@pytest.mark.parametrize(
    ("where", "reason"),
    [
        (f"organiser_id = $me AND day < '{TOMORROW}'", "in the past"),
        (f"organiser_id <> $me AND grade = 8 AND day >= '{TOMORROW}'", "Only the organiser"),
    ],
)
def test_past_meetings_and_other_departments_cannot_be_changed(call, find, where, reason):
    (meeting,) = find(
        f"SELECT m.id FROM meetings m JOIN people p ON p.id = organiser_id WHERE NOT cancelled AND {where}"
    )
    assert reason in call("cancel_meeting", meeting_id=meeting)["error"]


def test_one_leaver_in_a_list_stops_everyone_being_added(call, find):
    (leaver,) = find("SELECT id FROM people WHERE left_on IS NOT NULL")
    (colleague,) = find("SELECT id FROM people WHERE left_on IS NULL AND id <> $me")
    chat = call("create_chat", name="Trial")["id"]
    assert "has left" in call("add_chat_members", chat_id=chat, person_ids=[colleague, leaver])["error"]
    assert call("list_chat_members", chat_id=chat)["total"] == 1
    assert call("add_chat_members", chat_id=chat, person_ids=[colleague, colleague])["member_count"] == 2


def test_the_owner_stays_in_a_chat_and_archiving_removes_everyone_else(call, find):
    chat, owner = find("SELECT id, owner_id FROM chats WHERE owner_id = $me AND member_count > 5")
    assert "owns that chat" in call("remove_chat_members", chat_id=chat, person_ids=[owner])["error"]
    assert "owns that chat" in call("leave_chat", chat_id=chat)["error"]
    call("archive_chat", chat_id=chat)
    assert [each["id"] for each in call("list_chat_members", chat_id=chat)["items"]] == [owner]
    assert "archived" in call("send_message", chat_id=chat, body="Hello?")["error"]


def test_only_its_approver_decides_leave_and_only_once(call, find):
    pending = "SELECT id FROM leave_requests WHERE status = 'pending' AND approver_id"
    (mine,), (theirs,) = find(f"{pending} = $me"), find(f"{pending} <> $me")
    assert "someone else" in call("decide_leave", request_id=theirs, decision="approved")["error"]
    assert call("decide_leave", request_id=mine, decision="rejected")["status"] == "rejected"
    assert "already been rejected" in call("decide_leave", request_id=mine, decision="approved")["error"]


def test_a_transfer_changes_the_manager_and_never_moves_a_head(call, find):
    person, lead, team, new_lead = find("""SELECT p.id, lead.id, team.id, team.head_id
        FROM people p JOIN people lead ON lead.id = p.manager_id, departments team
        JOIN departments above ON above.id = team.parent_id
        WHERE lead.manager_id = $me AND above.head_id = $me AND team.id <> p.department_id
            AND p.left_on IS NULL""")
    assert "cannot be moved" in call("transfer_person", person_id=lead, department_id=team)["error"]
    call("transfer_person", person_id=person, department_id=team)
    moved = call("get_person", person_id=person)
    assert (moved["department_id"], moved["manager_id"]) == (team, new_lead)
