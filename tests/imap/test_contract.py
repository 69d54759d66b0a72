"""What a connection promises, on pymap, on Dovecot, and on Dovecot without its extensions."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from spamtrainer.imap import problems
from spamtrainer.imap.folders import Role, with_role
from spamtrainer.imap.replies import Flag
from spamtrainer.imap.signin import connect
from spamtrainer.mail.clip import READ_LIMIT
from tests.servers import Dovecot, Proxy, Pymap, need_dovecot


def mail(number, subject="Hello", body="Some text."):
    head = f"From: ann{number}@example.com\r\nSubject: {subject}\r\nContent-Type: text/plain; charset=utf-8"
    return f"{head}\r\n\r\n{body}\r\n".encode()


def fill(box, count):
    box.seed(map(mail, range(count)))
    return box.uids()


def file_away(connection, uids, folder):
    if connection.can_move:
        return connection.move(uids, folder)
    copied = connection.copy(uids, folder)
    connection.flag_deleted(uids)
    return copied


@pytest.fixture
def box(any_mailbox):
    return any_mailbox


@pytest.fixture
def connection(box):
    assert not box.password.isascii()
    with connect(box.account) as opened:
        yield opened


def test_capabilities_are_those_after_login(box, connection):
    full = not box.server.prefix
    assert (connection.can_move, connection.can_expunge, connection.can_idle) == (full, full, full)


def test_junk_is_created_once_in_the_servers_namespace(box, connection):
    assert connection.create("Junk") == connection.create("Junk") == box.name("Junk")
    assert box.folders() == ["INBOX", "Junk"]
    assert box.name("Junk").encode() in b"".join(box.imap.lsub()[1])


def test_usual_names_give_roles(box, connection):
    box.create("Spam", "Sent Items", "Entwürfe", "Trash", "Archive", "Bills")
    assert with_role(connection.folders(), Role.JUNK).name == box.name("Spam")
    roles = {folder.path[-1]: folder.role for folder in connection.folders()}
    assert roles == {
        "INBOX": Role.INBOX,
        "Spam": Role.JUNK,
        "Sent Items": Role.SENT,
        "Entwürfe": Role.DRAFTS,
        "Trash": Role.TRASH,
        "Archive": Role.ARCHIVE,
        "Bills": Role.ORDINARY,
    }


def test_special_use_beats_a_usual_name(mailbox):
    mailbox.create("Junk", "Rubbish")
    with connect(mailbox.account) as connection:
        assert with_role(connection.folders(), Role.JUNK).name == "Rubbish"


@pytest.mark.parametrize("name", ["Q&A for me", "Reçus 迷惑", 'a "b" (c)', "2024"])
def test_any_folder_name_works(box, connection, name):
    uids = fill(box, 1)
    folder = connection.create(name)
    assert folder == box.name(name) == connection.create(folder)
    connection.select("INBOX", writable=True)
    file_away(connection, uids, folder)
    assert connection.status(folder).exists == connection.select(folder).exists == 1


def test_status_and_select_agree(box, connection):
    uids = fill(box, 3)
    status, selected = connection.status("INBOX"), connection.select("INBOX", writable=True)
    assert (status.exists, status.uidnext) == (3, uids[-1] + 1)
    assert (selected.uidvalidity, selected.uidnext, selected.exists) == (box.uidvalidity(), uids[-1] + 1, 3)
    assert not selected.read_only


def test_search_by_range_and_flags(box, connection):
    uids = fill(box, 4)
    box.flag(uids[1], Flag.SEEN, Flag.ANSWERED)
    connection.select("INBOX")
    assert connection.search() == uids
    assert connection.search(uids[1], uids[2]) == uids[1:3]
    assert connection.search(having=[Flag.ANSWERED]) == [uids[1]]
    assert connection.search(uids[1], lacking=[Flag.SEEN, Flag.DELETED]) == uids[2:]
    assert connection.search(99999) == connection.search(uids[2], uids[0]) == []


def test_search_sees_mail_that_has_just_come(box, connection):
    uidnext = connection.select("INBOX").uidnext
    assert connection.search() == []
    uid = box.deliver(mail(0))
    assert connection.search(uidnext) == [uid]


def test_fetch_gives_bytes_and_arrival_and_leaves_mail_unread(box, connection):
    raw = b"Date: 31 Dec 9999 23:59:59 -2300\r\nSubject: \xe9 {5}\r\n\r\n) \xff\r\n"
    uid = box.deliver(raw, flags=[Flag.FLAGGED], when=1_700_000_000)
    connection.select("INBOX", writable=True)
    (fetched,) = connection.fetch([uid, uid + 5])
    assert (fetched.uid, fetched.data, fetched.arrived, fetched.size) == (uid, raw, 1_700_000_000, len(raw))
    assert Flag.FLAGGED in fetched.flags
    assert len(list(connection.headers([uid], ["Date"]))) == 1
    (outline,) = connection.outlines([uid])
    assert (outline.data, outline.arrived, outline.size) == (None, fetched.arrived, fetched.size)
    assert box.messages()[0].flags == {Flag.FLAGGED}


def test_fetch_survives_mail_that_another_client_changes_or_removes(box, connection):
    uids = fill(box, 4)
    connection.select("INBOX")
    box.delete(uids[0])
    box.flag(uids[3], Flag.SEEN)
    got = {each.uid: each for each in connection.fetch(uids[:3])}
    assert [got[uid].data for uid in uids[1:3]] == [mail(1), mail(2)]
    assert not any(Flag.SEEN in each.flags for each in got.values())
    assert uids[0] not in got or got[uids[0]].data in (None, mail(0))


def test_only_the_start_of_a_50_mb_message_is_downloaded_and_all_of_it_moves(box):
    raw = mail(0, body=("x" * 998 + "\r\n") * 50_000)
    box.seed([raw])
    with Proxy(box.account) as proxy, connect(proxy.account) as connection:
        junk = connection.create("Junk")
        connection.select("INBOX", writable=True)
        (fetched,) = connection.fetch(connection.search())
        assert fetched.data == raw[:READ_LIMIT]
        file_away(connection, [fetched.uid], junk)
        connection.select(junk)
        assert [each.size for each in connection.outlines(connection.search())] == [len(raw)]
    assert proxy.received < 2 * READ_LIMIT


def test_a_move_spares_what_another_client_flagged_deleted(box, connection):
    uids = fill(box, 4)
    box.flag(uids[0], Flag.DELETED)
    junk = connection.create("Junk")
    connection.select("INBOX", writable=True)
    copied = file_away(connection, [uids[1], uids[3]], junk)
    connection.select(junk, writable=True)
    connection.close()
    assert [(each.raw, each.flags) for each in box.messages("Junk")] == [(mail(1), set()), (mail(3), set())]
    assert box.contents() == [mail(2)]
    assert uids[0] in box.uids()
    assert copied.uids == dict(zip([uids[1], uids[3]], box.uids("Junk"), strict=True))
    assert copied.uidvalidity == box.uidvalidity("Junk")


def test_expunge_takes_only_the_named_messages(box, connection):
    uids = fill(box, 3)
    connection.select("INBOX", writable=True)
    connection.flag_deleted(uids[:2])
    connection.expunge([])
    if connection.can_expunge:
        connection.expunge(uids[1:])
        assert box.uids() == [uids[0], uids[2]]
    else:
        with pytest.raises(problems.CommandRefused):
            connection.expunge(uids[1:])
        assert box.uids() == uids


def test_moving_what_has_gone_reports_nothing(box, connection):
    uids = fill(box, 2)
    junk = connection.create("Junk")
    connection.select("INBOX", writable=True)
    file_away(connection, uids[:1], junk)
    box.delete(uids[1])
    connection.noop()
    assert file_away(connection, uids[1:], junk).uids == {}


def test_a_missing_folder_is_named_and_the_connection_lives(box, connection):
    uids, gone = fill(box, 1), box.name("Gone quota")
    for look in (connection.status, connection.select):
        with pytest.raises(problems.MissingFolder, match="Gone"):
            look(gone)
    connection.select("INBOX", writable=True)
    with pytest.raises(problems.MissingFolder, match="Gone"):
        file_away(connection, uids, gone)
    assert connection.search(lacking=[Flag.DELETED]) == uids


def test_a_new_uidvalidity_shows(box):
    box.seed([mail(0)], "Lists")
    with connect(box.account) as connection:
        before = connection.status(box.name("Lists"))
    box.change_uidvalidity("Lists")
    with connect(box.account) as connection:
        after = connection.select(box.name("Lists"))
    assert (after.uidvalidity != before.uidvalidity, after.exists) == (True, 1)


def test_pages_and_header_rows(box, connection):
    uids = fill(box, 5)[::-1]
    connection.select("INBOX")
    assert [connection.page(skip, 2) for skip in (0, 2, 4, 6)] == [uids[:2], uids[2:4], uids[4:], []]
    rows = list(connection.headers(uids[:2], ["From", "Subject"]))
    assert [row.uid for row in rows] == uids[:2]
    assert rows[0].data == b"From: ann4@example.com\r\nSubject: Hello\r\n\r\n"


def test_find_treats_what_is_typed_as_text(box, connection):
    plain = box.deliver(mail(1, "Lunch today", "Grüße"))
    odd = box.deliver(mail(2, 'Lunch (maybe) "x\\y" {3}'))
    connection.select("INBOX")
    assert connection.find("lunch") == [odd, plain]
    assert connection.find("ann1 LUNCH") == [plain]
    assert connection.find("(maybe) {3}") == connection.find('"x\\y"') == [odd]
    assert connection.find("Grüße") == connection.find("lunch\r\nA1 LOGOUT") == []
    assert connection.find("Grüße lunch", bodies=True) == [plain]


def test_wait_ends_on_new_mail(box, connection):
    connection.select("INBOX")
    delivery = threading.Timer(0.05, box.deliver, [mail(0)])
    delivery.start()
    assert connection.wait(30 if connection.can_idle else 0.1) == connection.can_idle
    delivery.join()
    assert len(connection.search()) == 1


def test_mail_between_looking_and_waiting_is_not_missed(box, connection):
    connection.select("INBOX")
    box.deliver(mail(0))
    connection.noop()
    assert connection.wait(30)
    assert not connection.wait(0.01)


def test_mail_that_comes_just_before_idle_is_not_missed(mailbox):
    with connect(mailbox.account) as connection:
        connection.select("INBOX")
        mailbox.deliver(mail(0))
        assert connection.wait(30)


@pytest.mark.timeout(60)
def test_interrupt_ends_this_wait_or_the_next(connection):
    connection.select("INBOX")
    connection.interrupt()
    assert not connection.wait(300)
    threading.Timer(0.05, connection.interrupt).start()
    assert not connection.wait(300)
    assert connection.search() == []


@pytest.mark.timeout(30)
@pytest.mark.parametrize("work", [lambda it: it.wait(300), lambda it: it.search()], ids=["wait", "search"])
def test_abort_ends_a_call_that_hangs(box, work):
    with Proxy(box.account) as proxy, connect(proxy.account) as connection:
        connection.select("INBOX")
        proxy.stall()
        threading.Timer(0.05, connection.abort).start()
        for _ in range(2):
            with pytest.raises(problems.ConnectionLost):
                work(connection)


@pytest.mark.timeout(60)
def test_a_cut_ends_idle_with_an_error_not_with_silence(mailbox):
    with Proxy(mailbox.account) as proxy, connect(proxy.account) as connection:
        connection.select("INBOX")
        threading.Timer(0.05, proxy.cut).start()
        with pytest.raises(problems.ConnectionLost):
            connection.wait(300)


def test_a_silently_dead_socket_times_out(mailbox):
    with Proxy(mailbox.account) as proxy, connect(proxy.account, timeout=2) as connection:
        connection.select("INBOX")
        proxy.stall()
        with pytest.raises(problems.ConnectionLost):
            connection.wait(0.01)


@pytest.mark.parametrize("delivered", [True, False])
def test_a_cut_at_any_round_trip_is_a_lost_connection(box, delivered):
    def work(account):
        with connect(account, box.password) as connection:
            connection.select("INBOX", writable=True)
            connection.copy([each.uid for each in connection.fetch(connection.search())], box.name("Junk"))

    fill(box, 1)
    box.create("Junk")
    with Proxy(box.account) as proxy, ThreadPoolExecutor(1) as pool:
        for trips in range(40):
            proxy.cut_after(trips, delivered)
            if not (error := pool.submit(work, proxy.account).exception()):
                break
            assert isinstance(error, problems.ConnectionLost), repr(error)
    assert 6 < trips < 39


@pytest.mark.parametrize("kind", [Dovecot, Pymap])
def test_a_restart_loses_the_connection_until_the_server_is_back(kind):
    if kind is Dovecot:
        need_dovecot()
    with kind() as server:
        box = server.mailbox()
        with connect(box.account) as connection:
            server.stop()
            with pytest.raises(problems.ConnectionLost):
                connection.folders()
        with pytest.raises(problems.Unreachable):
            connect(box.account)
        server.start()
        with connect(box.account) as connection:
            assert connection.select("INBOX").exists == 0


def test_a_full_mailbox_refuses_a_copy_and_keeps_its_mail(dovecot_mailbox):
    box = dovecot_mailbox
    uids = fill(box, 2)
    box.create("Junk")
    box.set_quota(2)
    with connect(box.account) as connection:
        connection.select("INBOX", writable=True)
        with pytest.raises(problems.OverQuota, match="free some space"):
            connection.copy(uids, box.name("Junk"))
        assert connection.search() == uids
    assert box.count("Junk") == 0


@pytest.mark.parametrize("rights", ["lr", "lrs"])
def test_a_read_only_folder_can_be_read_but_nothing_is_copied_out(dovecot_mailbox, rights):
    box = dovecot_mailbox
    box.seed([mail(0)], "Shared")
    box.set_rights("Shared", rights)
    with connect(box.account) as connection:
        assert connection.select(box.name("Shared"), writable=True).read_only
        assert [each.data for each in connection.fetch([1])] == [mail(0)]
        with pytest.raises(problems.ReadOnlyFolder):
            connection.copy([1], "INBOX")
        uids = fill(box, 1)
        connection.select("INBOX", writable=True)
        with pytest.raises(problems.CommandRefused, match="Shared"):
            file_away(connection, uids, box.name("Shared"))
    assert (box.count(), box.count("Shared")) == (1, 1)


def test_junk_keywords_are_cleared_and_others_kept(dovecot_mailbox):
    box = dovecot_mailbox
    uid = box.deliver(mail(0), flags=["$Junk", "Junk", "JunkRecorded", "$NotJunk", "NonJunk", "Work"])
    with connect(box.account) as connection:
        connection.select("INBOX", writable=True)
        connection.clear_junk_keywords([uid])
    assert box.messages()[0].flags == {"$NotJunk", "NonJunk", "Work"}


def test_a_backlog_takes_few_commands_however_its_uids_are_scattered(mailbox):
    uids = fill(mailbox, 5000)
    with Proxy(mailbox.account) as proxy, connect(proxy.account) as connection:
        junk = connection.create("Junk")
        connection.select("INBOX", writable=True)
        assert [each.uid for each in connection.fetch(connection.search())] == uids
        assert list(connection.move(uids[::2], junk).uids) == uids[::2]
    assert proxy.round_trips < 45
    assert mailbox.uids() == uids[1::2]


def test_no_mail_or_password_is_logged(box, caplog):
    caplog.set_level(logging.DEBUG)
    uids = fill(box, 1)
    with connect(box.account) as connection:
        connection.select("INBOX")
        assert list(connection.fetch(uids))
    assert caplog.text == ""
