"""The built add-on in one real Thunderbird, with a real Dovecot. test_real.py runs this in a namespace."""

import sys
import time
from itertools import count
from types import SimpleNamespace

import pytest

from spamtrainer.filter import Filter
from spamtrainer.imap.signin import connect
from spamtrainer.mail.message import Message
from spamtrainer.sorting import marks
from spamtrainer.sorting.accounts import add_account
from spamtrainer.store.decisions import Action, Decisions, State
from spamtrainer.thunderbird.link import Link
from spamtrainer.verdict import Cutoffs, Label
from tests import samples
from tests.servers import Dovecot, crlf, free_port, wait_until
from tests.thunderbird.addon import fresh
from tests.thunderbird.real import BUTTON, VERDICT, Thunderbird, isolated

pytestmark = pytest.mark.skipif(not isolated(), reason="test_real.py runs these, without a network")

POP = """
protocols = imap pop3
service pop3-login {{
  chroot =
  inet_listener pop3 {{
    port = {}
  }}
  inet_listener pop3s {{
    port = 0
  }}
}}
"""
RULE = """version="9"
name="Deals"
enabled="yes"
type="17"
action="Move to folder"
actionValue="imap://{user}@127.0.0.1/Lists"
condition="AND (subject,contains,7777)"
"""
OUTDATED = f"""#!{sys.executable}
import json, sys
from spamtrainer.thunderbird.wire import receive, send
send(sys.stdout.buffer, dict(serial=json.loads(receive(sys.stdin.buffer))["serial"], result=dict(protocol=0)))
sys.stdin.read()
"""
CUTOFFS = Cutoffs(0.4, 0.6)
OLD_SPAM = samples.spam(400)
_numbers = count(500)


def spam():
    return fresh(samples.spam(next(_numbers)))


def ham():
    return fresh(samples.ham(next(_numbers)))


def subject(raw):
    return Message(raw).subject


class World(SimpleNamespace):
    def until(self, condition):
        """Wait, while Thunderbird keeps looking for mail."""

        def met():
            self.thunderbird.fetch()
            time.sleep(0.2)
            return condition()

        return wait_until(met, 90)

    def folders(self, raw):
        """Where the server has this message."""
        return [name for name in self.box.folders() for held in self.box.contents(name) if held == crlf(raw)]

    def lands(self, raw, folder):
        self.until(lambda: self.folders(raw) == [folder])

    def flags(self, raw, folder):
        return next(held.flags for held in self.box.messages(folder) if held.raw == crlf(raw))

    def label(self, raw):
        example = self.filter.store.examples.find([Message(raw).identity]).get(Message(raw).identity)
        return example and example.label

    def story(self, raw):
        return Decisions(self.filter.store.db).of(Message(raw).identity)

    def deliver(self, raw):
        """And wait until it has been dealt with."""
        self.box.deliver(raw)
        self.until(lambda: (story := self.story(raw)) and story[0].state is State.DONE)
        return raw

    def drain(self):
        """Let the add-on finish all that it might still do: work is done in order."""
        time.sleep(2.5)
        self.deliver(ham())

    def job(self, words):
        wait_until(lambda: words in (self.thunderbird.page("job") or ""), 90)
        self.thunderbird.page("job", "document.getElementById('no').click()")
        wait_until(lambda: self.thunderbird.page("job") is None)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """As after the window's first start: installed, and trained from Thunderbird's folders."""
    home, pop_port = tmp_path_factory.mktemp("real") / "home", free_port()
    with (
        Dovecot(settings=POP.format(pop_port)) as server,
        Dovecot(limited=True) as limited,
        Filter(home) as spam_filter,
    ):
        box, pop = server.mailbox(), server.mailbox()
        box.seed(map(samples.ham, range(60)), "Archive", [r"\Seen"])
        box.seed(map(samples.spam, range(60)), "Junk", [r"\Seen"])
        box.seed([OLD_SPAM])
        box.create("Lists")
        spam_filter.store.settings.set_cutoffs(CUTOFFS)
        bare = limited.mailbox()
        accounts = [
            (
                "imap",
                server.starttls_port,
                box.account.user,
                {"using_subscription": False, "directory-rel": "[ProfD]imap"},
            ),
            ("pop3", pop_port, pop.account.user, {"spamLevel": 0, "purgeSpam": True}),
            ("imap", limited.starttls_port, bare.account.user, {"spamLevel": 0}),
        ]
        rules = RULE.format(user=box.account.user.replace("@", "%40"))
        with Thunderbird(accounts, home, {"imap/msgFilterRules.dat": rules}) as thunderbird:
            thunderbird.install()
            link = Link(spam_filter.store)
            world = World(thunderbird=thunderbird, box=box, pop=pop, bare=bare, filter=spam_filter, link=link)
            wait_until(link.connected, 90)
            world.until(
                lambda: (
                    thunderbird.mail() and all(map(link.accounts()[0].named, ("Archive", "Junk", "Lists")))
                )
            )
            account = link.accounts()[0]
            folders = map(account.named, ("Archive", "Junk"))
            link.request_training({account.key: {folder.id: folder.suggested for folder in folders}})
            wait_until(lambda: link.training().finished, 90)
            yield world
            assert thunderbird.errors() == []


@pytest.fixture(autouse=True)
def _forget_marks(world):
    """The checks mark mail wrongly on purpose, which would spoil later verdicts."""
    yield
    world.filter.forget([one.identity for one in world.filter.store.examples.search() if not one.source.bulk])


def test_the_window_has_trained_from_folders_that_were_never_opened(world):
    assert world.thunderbird.run("return tabmail.tabInfo.length") == 1
    assert world.filter.store.examples.counts() == (60, 60)
    assert world.filter.mark(Message(samples.spam(0)), Label.SPAM).event is None  # the same by any route


def test_new_spam_lands_in_junk_and_the_rest_stays(world):
    before = world.filter.store.examples.counts()
    ruled = fresh(samples.spam(7777))
    world.box.deliver(ruled)
    good, bad = world.deliver(ham()), world.deliver(spam())
    world.drain()
    assert list(map(world.folders, (good, bad, OLD_SPAM, ruled))) == [
        ["INBOX"],
        ["Junk"],
        ["INBOX"],
        ["Lists"],
    ]
    assert world.flags(bad, "Junk") == {"Junk"}
    assert r"\Seen" not in world.flags(good, "INBOX")
    assert world.filter.store.examples.counts() == before


def test_spam_with_a_message_id_already_seen_is_caught(world):
    first = world.deliver(ham())
    message_id = Message(first).header("message-id").encode()
    second = spam()
    second = second.replace(Message(second).header("message-id").encode(), message_id)
    world.lands(world.deliver(second), "Junk")
    assert world.folders(first) == ["INBOX"]


def test_unsure_mail_is_tagged_and_a_shortcut_teaches(world):
    world.filter.store.settings.set_cutoffs(Cutoffs(0, 1))
    raw = world.deliver(ham())
    world.filter.store.settings.set_cutoffs(CUTOFFS)
    world.until(lambda: "spamtrainer-unsure" in world.flags(raw, "INBOX"))
    world.thunderbird.select([subject(raw)])
    world.thunderbird.xdotool("key", "alt+shift+k")
    world.until(lambda: "spamtrainer-unsure" not in world.flags(raw, "INBOX"))
    assert world.label(raw) is Label.HAM


def test_a_click_teaches_a_selection_and_the_menu_takes_it_back(world):
    raws = [world.deliver(ham()), world.deliver(ham())]
    world.thunderbird.select(list(map(subject, raws)))
    world.thunderbird.click(BUTTON)
    for raw in raws:
        world.lands(raw, "Junk")
        assert world.label(raw) is Label.SPAM
    world.thunderbird.select(list(map(subject, raws)), "Junk")
    world.thunderbird.menu(
        "pane.document.querySelector('#threadTree tr.selected')", "mailContext", "Not Spam"
    )
    for raw in raws:
        world.lands(raw, "INBOX")
        assert world.label(raw) is Label.HAM


def test_the_verdict_shows_and_a_rescued_message_stays(world):
    thunderbird, raw = world.thunderbird, world.deliver(spam())
    thunderbird.select([subject(raw)], "Junk")
    judgement, evidence = world.filter.explain(Message(raw))
    wait_until(lambda: thunderbird.run(f"return {VERDICT}.label") == f"Spam · {judgement.score:.3f}")
    thunderbird.click(VERDICT)
    wait_until(lambda: evidence.clues[0].text in (thunderbird.page("panel") or ""))
    thunderbird.page("panel", "document.getElementById('ham').click()")
    world.lands(raw, "INBOX")
    assert world.label(raw) is Label.HAM
    thunderbird.host().kill()
    world.drain()
    assert world.folders(raw) == ["INBOX"]
    assert "Junk" not in world.flags(raw, "INBOX")


def test_thunderbirds_junk_button_teaches_both_ways(world):
    raw = world.deliver(ham())
    world.thunderbird.select([subject(raw)])
    world.drain()  # while mail is arriving, a change may be the work of Thunderbird's filter
    world.thunderbird.click("pane.messageBrowser.contentDocument.getElementById('hdrJunkButton')")
    wait_until(lambda: world.label(raw) is Label.SPAM)
    world.thunderbird.run("pane.commandController.doCommand('cmd_markAsNotJunk')")
    wait_until(lambda: world.label(raw) is Label.HAM)


def test_thunderbirds_own_filter_never_teaches(world):
    thunderbird = world.thunderbird
    thunderbird.run(
        """for (const [name, kind] of [["Junk", Ci.nsIJunkMailPlugin.JUNK], ["Archive", Ci.nsIJunkMailPlugin.GOOD]]) {
          for (const header of headers(name).slice(0, 15)) {
            await new Promise((done) => MailServices.junk.setMessageClassification(
              header.folder.getUriForMsg(header), 0, kind, null, { onMessageClassified: done }));
          }
        }"""
    )
    raw = spam()
    world.box.deliver(raw, flags=[r"\Flagged"])  # so that only Thunderbird's filter acts on it
    thunderbird.select([subject(raw)])
    world.until(lambda: thunderbird.mail().get(subject(raw), {}).get("junk") == "100")
    world.drain()
    assert world.label(raw) is None
    asked = [spam(), ham()]
    world.box.seed(asked, "Archive", [r"\Seen"])
    thunderbird.select(list(map(subject, asked)), "Archive")
    thunderbird.run("pane.commandController.doCommand('cmd_recalculateJunkScore')")
    wait_until(lambda: thunderbird.mail("Archive")[subject(asked[0])]["junk"] == "100")
    world.drain()
    assert list(map(world.label, asked)) == [None, None]
    thunderbird.run("MailServices.junk.resetTrainingData()")


def test_dragging_to_junk_teaches(world):
    raw = world.deliver(ham())
    world.thunderbird.select([subject(raw)])
    world.thunderbird.run("pane.commandController.doCommand('cmd_moveMessage', folder('Junk'))")
    wait_until(lambda: world.label(raw) is Label.SPAM)


def test_the_window_undoes_a_move_and_marks_a_message(world):
    raw = world.deliver(spam())
    marks.undo(world.filter.store, world.story(raw)[0].id)
    world.lands(raw, "INBOX")
    world.drain()
    assert (world.folders(raw), world.label(raw)) == (["INBOX"], None)
    marks.mark(world.filter, Message(raw), Label.SPAM)
    world.lands(raw, "Junk")


def test_a_folder_is_trained_and_sorted_from_its_menu(world):
    thunderbird, good, bad = world.thunderbird, [ham() for _ in range(3)], spam()
    world.box.seed([*good, bad], "Lists", [r"\Seen"])
    thunderbird.select([subject(bad)], "Lists")
    thunderbird.folder_menu("Lists", "Sort This Folder")
    world.job("went to Junk")
    world.lands(bad, "Junk")
    assert world.label(bad) is None  # though it was selected
    thunderbird.folder_menu("Lists", "Train as Good Mail")
    world.job("3 new")
    assert [world.label(raw) for raw in good] == [Label.HAM] * 3


def test_pop_mail_is_sorted_too(world):
    world.filter.train([(ham(), Label.HAM) for _ in range(5)], account=world.pop.account.user)
    good, bad = ham(), spam()
    world.pop.seed([good, bad])
    world.thunderbird.fetch(account=2)
    wait_until(lambda: subject(bad) in world.thunderbird.mail("Junk", 2), 90)
    assert list(world.thunderbird.mail("Inbox", 2)) == [subject(good)]
    assert world.story(bad)[0].action is Action.JUNK


def test_a_junk_folder_is_made_under_inbox_beside_one_that_is_not_subscribed_to(world):
    world.filter.train([(ham(), Label.HAM) for _ in range(5)], account=world.bare.account.user)
    world.bare.create("Junk")
    world.bare.deliver(raw := spam())
    wait_until(lambda: world.thunderbird.fetch(account=3) or world.bare.contents("Spam") == [crlf(raw)], 90)
    wait_until(lambda: not world.bare.count("INBOX"))
    assert "Junk Mail" not in world.bare


def test_the_options_page_shows_the_state_and_chooses_accounts(world):
    thunderbird = world.thunderbird
    thunderbird.open_options()
    text = wait_until(lambda: "Connected" in (text := thunderbird.page("options") or "") and text)
    assert "{} good and {} spam".format(*world.filter.store.examples.counts()) in text
    assert f"own junk filter is on for {world.box.account.user}" in text
    assert f"own junk filter is on for {world.pop.account.user}" not in text
    assert "POP mail may be the only copy" in text
    for filtered in (False, True):
        thunderbird.page("options", "document.querySelectorAll('input')[1].click()")
        wait_until(lambda filtered=filtered: world.link.accounts()[1].filtered == filtered)
    thunderbird.run("tabmail.closeOtherTabs(0)")


def test_mail_seen_over_imap_too_is_filed_once_and_teaches_nothing(world):
    store, account = world.filter.store, world.box.account
    before = store.examples.counts()
    with connect(account) as connection:
        add_account(store, account, connection)
    raws = [spam() for _ in range(4)]
    for raw in raws:
        world.box.deliver(raw)
        if raws.index(raw) % 2:
            world.lands(raw, "Junk")
        world.thunderbird.fetch()
        world.thunderbird.spamtrainer("sort")
        world.lands(raw, "Junk")
    world.drain()
    world.thunderbird.spamtrainer("sort")
    assert [[one.summary for one in world.story(raw) if one.state is State.DONE] for raw in raws] == [
        ["Moved to Junk"]
    ] * 4
    assert store.examples.counts() == before


def test_a_killed_host_loses_nothing(world):
    raws = [spam() for _ in range(6)]
    for raw in raws:
        host = wait_until(world.thunderbird.host, 90)
        world.box.deliver(raw)
        world.thunderbird.fetch()
        time.sleep(0.1 * raws.index(raw))
        host.kill()
        world.lands(raw, "Junk")
    world.drain()
    assert [[(one.action, one.state) for one in world.story(raw)] for raw in raws] == [
        [(Action.JUNK, State.DONE)]
    ] * 6


def test_an_outdated_host_is_named(world):
    thunderbird, home = world.thunderbird, world.filter.store.home
    (home / "thunderbird" / "host").write_text(OUTDATED)
    thunderbird.host().kill()
    thunderbird.open_options()
    wait_until(lambda: "upgrade spamtrainer" in (thunderbird.page("options") or ""), 90)
    thunderbird.spamtrainer("thunderbird", "install")
    wait_until(lambda: "Connected" in thunderbird.page("options"), 90)
    thunderbird.run("tabmail.closeOtherTabs(0)")


def test_without_a_host_mail_is_left_alone_and_then_caught_up(world):
    thunderbird, raw = world.thunderbird, spam()
    thunderbird.spamtrainer("thunderbird", "uninstall")
    thunderbird.host().kill()
    wait_until(lambda: thunderbird.run(f"return {BUTTON}.getAttribute('badge')") == "!")
    world.box.deliver(raw)
    world.until(lambda: subject(raw) in thunderbird.mail())
    thunderbird.click(BUTTON)
    wait_until(lambda: "spamtrainer thunderbird install" in (thunderbird.page("options") or ""))
    assert not world.link.connected()
    assert world.folders(raw) == ["INBOX"]
    # A restart forgets every event, so only catching up can find the message.
    assert thunderbird.errors() == []
    thunderbird.stop()
    thunderbird.spamtrainer("thunderbird", "install")
    thunderbird.start()
    world.lands(raw, "Junk")
    world.drain()
    assert world.folders(OLD_SPAM) == ["INBOX"]
