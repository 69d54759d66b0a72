import socket
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest

from spamtrainer.imap import secrets
from spamtrainer.imap.connection import Connection
from spamtrainer.imap.problems import ConnectionLost
from spamtrainer.mail.message import Message
from spamtrainer.sorting import marks, watcher
from spamtrainer.sorting.accounts import remove_account
from spamtrainer.sorting.watcher import Activity, Watcher
from spamtrainer.store.accounts import Trouble
from spamtrainer.verdict import Label
from tests.servers import HOST, PASSWORD, Dovecot, Proxy, need_dovecot, wait_until
from tests.sorting.desk import Desk, census, ham, spam


@pytest.fixture
def watch(home, monkeypatch):
    monkeypatch.setattr(watcher, "CHECK_SECONDS", 0.1)
    monkeypatch.setattr(watcher, "FIRST_RETRY", 0.05)
    with ExitStack() as stack:

        def start(until=Activity.WATCHING, **options):
            events = []
            started = Watcher(home, events.append, **options)
            started.events = events
            started.start()
            stack.callback(started.stop)
            reaches(started, until)
            return started

        yield start


def reaches(started, activity):
    return wait_until(
        lambda: started.events and started.events[-1].activity is activity and started.events[-1]
    )


def test_new_mail_is_filed_and_moves_are_learnt_with_idle_or_polling(any_desk, watch):
    desk, box = any_desk.add(), any_desk.box
    if box.server.prefix:
        desk.store.settings.change({"poll-seconds": 1})
    watch()
    box.deliver(spam(1))
    wait_until(lambda: box.count("Junk") == 1 and not box.count())
    wait_until(lambda: not desk.health.wanted)
    desk.move(spam(1), "Junk", "INBOX")
    wait_until(lambda: desk.label(spam(1)) is Label.HAM)
    assert box.contents() == [spam(1)]


def test_it_comes_back_after_a_cut_and_an_outage_on_one_connection(desk, watch):
    with Proxy(desk.box.account) as proxy:
        box = desk.add(proxy.account).box
        started = watch()
        proxy.cut()
        box.deliver(spam(1))
        wait_until(lambda: box.count("Junk") == 1)
        proxy.refusing = True
        proxy.cut()
        assert reaches(started, Activity.FAILED).health.trouble is Trouble.OFFLINE
        box.deliver(spam(2))
        proxy.refusing = False
        wait_until(lambda: box.count("Junk") == 2 and not desk.health.holds)
        assert proxy.open_connections == 1
        started.stop()
        wait_until(lambda: proxy.open_connections == 0)


def test_it_comes_back_after_the_server_restarts(home, watch):
    need_dovecot()
    with Dovecot() as server, Desk(home, server.mailbox()) as desk:
        desk.add()
        started = watch()
        server.restart()
        desk.box.deliver(spam(1))
        wait_until(lambda: desk.box.count("Junk") == 1)
        started.stop()


def test_it_comes_back_after_a_socket_dies_silently(desk, watch, monkeypatch):
    monkeypatch.setattr("spamtrainer.imap.signin.connect.__kwdefaults__", {"timeout": 1})
    desk.store.settings.change({"poll-seconds": 1})
    with Proxy(desk.box.account) as proxy:
        box = desk.add(proxy.account).box
        started = watch()
        proxy.stall()
        box.deliver(spam(1))
        wait_until(lambda: box.count("Junk") == 1)
        started.stop()


def test_a_rejected_password_is_sent_once_and_stops_no_other_account(desk, dovecot, home, watch):
    desk.store.settings.change({"poll-seconds": 1})
    with Proxy(desk.box.account) as proxy, Desk(home, dovecot.mailbox()) as other:
        account = replace(proxy.account, password_command="")
        secrets.hold(account, PASSWORD)
        desk.add(account)
        secrets.hold(account, "wrong")
        started = watch(Activity.FAILED)
        other.add(train=False)
        other.accounts.prove(other.address)
        other.box.deliver(spam(1))
        wait_until(lambda: other.box.count("Junk") == 1)
        started.sort_now()
        wait_until(lambda: sum(event.activity is Activity.FAILED for event in started.events) >= 3)
        assert (proxy.connections, desk.health.trouble) == (2, Trouble.PASSWORD_REJECTED)
        secrets.hold(account, PASSWORD)
        started.wake()
        wait_until(lambda: not desk.health.holds)
        started.stop()
        secrets.erase(account)


def test_a_second_watcher_stands_by_makes_its_own_marks_and_takes_over(dovecot_desk, watch):
    desk, box = dovecot_desk.add(), dovecot_desk.box
    first, second = watch(), watch(Activity.STANDBY)
    mail = [*map(spam, range(30)), ham(1)]
    box.seed(mail)
    first.sort_now()
    second.sort_now()
    wait_until(lambda: box.count() == 1)
    marks.mark(desk.filter, Message(ham(1)), Label.SPAM, desk.locate(ham(1)))
    second.wake()
    wait_until(lambda: not box.count())
    assert sorted(census(box).elements()) == sorted(mail)
    first.stop()
    reaches(second, Activity.WATCHING)


def test_paused_it_makes_only_the_users_moves(desk, watch):
    box = desk.add().box
    started = watch(Activity.PAUSED, paused=True)
    box.seed([spam(1), ham(1)])
    marks.mark(desk.filter, Message(ham(1)), Label.SPAM, desk.locate(ham(1)))
    started.wake(desk.address)
    wait_until(lambda: any(event.outcome for event in started.events))
    assert box.contents() == [spam(1)]
    started.resume()
    wait_until(lambda: not box.count())


def test_a_long_replay_is_left_to_the_caller_and_a_removed_account_is_let_go(desk, watch):
    with Proxy(desk.box.account) as proxy:
        desk.add(proxy.account).box.deliver(spam(1))
        calls = []
        watch(catch_up=lambda: calls.append(True))
        assert (calls, desk.box.count("Junk")) == ([True], 1)
        remove_account(desk.store, desk.address)
        wait_until(lambda: proxy.open_connections == 0)


def test_a_server_that_hangs_up_after_each_pass_is_tried_ever_more_slowly(desk, watch, monkeypatch):
    def hang_up(*_):
        [worker] = [thread for thread in threading.enumerate() if thread.name == f"watch {desk.address}"]
        waits.append(worker._retry)
        raise ConnectionLost("lost")

    waits = []
    monkeypatch.setattr(Connection, "wait", hang_up)
    desk.add()
    watch(Activity.FAILED)
    wait_until(lambda: len(waits) >= 3)
    assert waits[:3] == [0.05, 0.1, 0.2]


def test_stopping_ends_a_connection_that_is_still_being_made(desk, watch):
    with socket.create_server((HOST, 0)) as mute:
        desk.add().set(port=mute.getsockname()[1])
        watch(Activity.CONNECTING).stop()
        wait_until(lambda: f"watch {desk.address}" not in [one.name for one in threading.enumerate()], 5)
