"""Providers' reported oddities, acted out by a scripted server."""

import re
from contextlib import ExitStack
from dataclasses import replace

import pytest

from spamtrainer.imap import problems, syntax
from spamtrainer.imap.folders import Role
from spamtrainer.imap.signin import connect
from tests.imap.standins import OPENED, scripted_imap


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def start(script, capabilities=""):
            account, heard = stack.enter_context(scripted_imap(tmp_path, script, capabilities))
            connection = stack.enter_context(connect(account, "secret"))
            connection.select("INBOX", writable=True)
            return connection, heard

        yield start


def row(uid, body='"text"'):
    return f"* {uid} FETCH (UID {uid} FLAGS () RFC822.SIZE 4 BODY[]<0> {body})\n"


def test_an_unsolicited_row_does_not_lend_its_flags_to_a_uid(serve):
    reply = row(2) + "* 2 FETCH (FLAGS (\\Seen))\n* 1 FETCH (FLAGS (\\Seen))\nTAG OK done"
    connection, _ = serve({"UID FETCH": reply})
    assert [(each.uid, each.data, each.flags) for each in connection.fetch([1, 2])] == [(2, b"text", set())]


@pytest.mark.parametrize("body", ["NIL", '""'])
def test_a_missing_body_is_not_an_empty_message(serve, body):
    connection, heard = serve({"UID FETCH": row(1, body) + "* 2 FETCH (UID 2 FLAGS ())\nTAG OK done"})
    assert [each.data for each in connection.fetch([1, 2])] == [None, None]
    assert "BODY.PEEK[]<0." in heard[-1]
    assert "ENVELOPE" not in heard[-1]


def test_a_message_that_fails_its_batch_is_set_aside(serve):
    def fetch(command):
        uids = syntax.expand(command.split()[2])
        return "TAG NO [SERVERBUG] oops" if 40 in uids else "".join(map(row, uids)) + "TAG OK done"

    connection, heard = serve({"UID FETCH": fetch})
    got = {each.uid: each.data for each in connection.fetch(range(1, 101))}
    assert got == {uid: None if uid == 40 else b"text" for uid in range(1, 101)}
    assert len(heard) < 25


def test_a_throttled_fetch_is_not_split(serve):
    connection, heard = serve({"UID FETCH": "TAG NO [THROTTLED] slow down"})
    with pytest.raises(problems.ServerBusy):
        list(connection.fetch(range(1, 101)))
    assert sum("FETCH" in command for command in heard) == 1


def test_a_search_reply_may_be_huge_or_come_in_parts(serve):
    many = " ".join(map(str, range(1, 200_001)))
    connection, _ = serve({"UID SEARCH": f"* SEARCH {many}\n* SEARCH 200001 (MODSEQ 9)\nTAG OK done"})
    assert connection.search() == list(range(1, 200_002))


def test_scattered_uids_never_make_too_long_a_line(serve):
    connection, heard = serve({})
    connection.flag_deleted(range(1_000_000, 1_040_000, 2))
    stores = [command for command in heard if "STORE" in command]
    assert max(map(len, stores)) < 8000
    assert sum(len(command.split()[2].split(",")) for command in stores) == 20_000


def test_id_goes_before_select_and_a_refusal_of_it_is_harmless(serve):
    _, heard = serve({"ID": "TAG BAD no"}, "ID")
    assert [command.split()[0] for command in heard[-2:]] == ["ID", "SELECT"]


def test_closing_never_purges(serve):
    connection, heard = serve({}, "UIDPLUS UNSELECT")
    connection.expunge([])
    connection.close()
    assert not re.search("EXPUNGE|CLOSE", " ".join(heard))
    assert heard[-1] == "LOGOUT"


def test_move_may_be_announced_only_after_login(serve):
    connection, _ = serve({"LOGIN": "TAG OK [CAPABILITY IMAP4rev1 MOVE] welcome"})
    assert connection.can_move


def test_login_quotes_the_user_name(tmp_path):
    with scripted_imap(tmp_path, {}) as (account, heard):
        connect(replace(account, user="CORP\\ann lee"), 'a"b').close()
    assert 'LOGIN "CORP\\\\ann lee" "a\\"b"' in heard


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("TAG NO [ALERT] Too many simultaneous connections. (Failure)", problems.ServerBusy),
        ("TAG NO [UNAVAILABLE] Temporary authentication failure", problems.ServerBusy),
        ("TAG NO [LIMIT] LOGIN Rate limit hit.", problems.ServerBusy),
        ("HANGUP", problems.ConnectionLost),
        ("TAG NO [AUTHENTICATIONFAILED] Invalid credentials (Failure)", problems.PasswordRejected),
        ("* BYE [AUTHENTICATIONFAILED] go away\nHANGUP", problems.PasswordRejected),
        ("* BYE Bad password\nTAG NO Login failed\nHANGUP", problems.PasswordRejected),
        ("TAG BAD LOGIN failed.", problems.PasswordRejected),
    ],
)
def test_only_a_real_rejection_counts_against_the_password(tmp_path, reply, problem):
    with scripted_imap(tmp_path, {"LOGIN": reply}) as (account, _), pytest.raises(problem):
        connect(account, "secret")


def test_authenticated_but_not_connected_is_worth_retrying(serve):
    with pytest.raises(problems.ServerBusy, match="not connected"):
        serve({"SELECT": "TAG BAD User is authenticated but not connected."})


def test_a_servers_words_cannot_steer_a_terminal(serve):
    connection, _ = serve({"UID SEARCH": "TAG NO \x1b[2Jnever"})
    with pytest.raises(problems.CommandRefused, match="never") as caught:
        connection.search()
    assert str(caught.value).isprintable()


def test_a_select_without_uidnext(serve):
    opened = OPENED.replace("* OK [UIDNEXT 3] .\n", "")
    connection, _ = serve({"SELECT|EXAMINE": opened, "UID SEARCH": "* SEARCH 41\nTAG OK done"})
    assert connection.select("INBOX").uidnext == 42


def test_gmails_localised_labels(serve):
    listing = [
        r'(\HasNoChildren) "/" "INBOX"',
        r'(\Noselect \HasChildren) "/" "[Gmail]"',
        r'(\All) "/" "[Gmail]/Tous les messages"',
        r'(\Important) "/" "[Gmail]/Important"',
        r'(\Junk) "/" "[Gmail]/Ind&AOk-sirables"',
        r'() "/" "Projects/Spam"',
        r'() "/" "Broken&A-"',
    ]
    connection, _ = serve({"LIST": "".join(f"* LIST {line}\n" for line in listing) + "TAG OK done"})
    assert {folder.name: folder.role for folder in connection.folders()} == {
        "INBOX": Role.INBOX,
        "[Gmail]/Tous les messages": Role.ALL,
        "[Gmail]/Important": Role.ALL,
        "[Gmail]/Indésirables": Role.JUNK,
        "Projects/Spam": Role.ORDINARY,
    }


def test_the_inbox_prefix_is_inferred_without_namespace(serve):
    connection, _ = serve({"LIST": '* LIST () "." INBOX\n* LIST () "." INBOX.Sent\nTAG OK done'})
    assert connection.create("Junk") == "INBOX.Junk"


@pytest.mark.parametrize("reply", ["+ idling\n* 3 EXISTS", "* 3 EXISTS\n+ idling"])
def test_mail_announced_along_with_the_start_of_idle(serve, reply):
    connection, _ = serve({"IDLE": reply}, "IDLE")
    assert connection.wait(30)


def test_a_keepalive_is_no_news(serve):
    connection, _ = serve({"IDLE": "+ idling\n* OK Still here"}, "IDLE")
    assert not connection.wait(0.05)


@pytest.mark.parametrize("reply", ["TAG BAD what", "+ idling\nTAG NO not now"])
def test_a_refused_idle_falls_back_to_polling(serve, reply):
    connection, _ = serve({"IDLE": reply}, "IDLE")
    assert not connection.wait(5)
    assert not connection.can_idle


def test_a_server_that_drops_idle(serve):
    connection, _ = serve({"IDLE": "+ idling\n* BYE timeout"}, "IDLE")
    with pytest.raises(problems.ConnectionLost):
        connection.wait(30)


@pytest.mark.timeout(30)
def test_no_idle_outlasts_the_limit(serve, monkeypatch):
    monkeypatch.setattr("spamtrainer.imap.link.LONGEST_WAIT", 0.01)
    connection, heard = serve({"IDLE": "+ idling"}, "IDLE")
    assert not connection.wait(3600)
    assert heard[-1] == "DONE"


@pytest.mark.parametrize(
    "reply", ["* 1 FETCH (UID", "* 1 FETCH 5", "* 1 FETCH (UID 1 FLAGS)", "* 1 FETCH (1 2)"]
)
def test_a_malformed_row_is_set_aside(serve, reply):
    connection, _ = serve({"UID FETCH": f"{reply}\nTAG OK done"})
    assert [each.data for each in connection.fetch([1])] == [None]
