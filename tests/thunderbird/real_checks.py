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
from tests.servers import Dovecot, crlf, free_port
from tests.thunderbird.addon import fresh
from tests.thunderbird.real import BUTTON, VERDICT, Thunderbird, isolated, wait_until

pytestmark = [
    pytest.mark.skipif(not isolated(), reason="test_real.py runs these, without a network"),
    pytest.mark.timeout(1200),
]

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
RULE = """const [words, target, kind] = arguments;
const rules = server(1).getFilterList(null), rule = rules.createFilter(words);
const term = rule.createTerm(), action = rule.createAction();
Object.assign(term, { attrib: Ci.nsMsgSearchAttrib.Subject, op: Ci.nsMsgSearchOp.Contains, booleanAnd: true });
term.value = Object.assign(term.value, { attrib: term.attrib, str: words });
Object.assign(action, { type: Ci.nsMsgFilterAction.MoveToFolder, targetFolderUri: folder(target).URI });
rule.appendTerm(term);
rule.appendAction(action);
rules.insertFilterAt(0, Object.assign(rule, { enabled: true, filterType: Ci.nsMsgFilterType[kind] }));
"""
OUTDATED = f"""#!{sys.executable}
import json, sys
from spamtrainer.thunderbird.wire import receive, send
send(sys.stdout.buffer, dict(serial=json.loads(receive(sys.stdin.buffer))["serial"], result=dict(protocol=0)))
sys.stdin.read()
"""
CUTOFFS = Cutoffs(0.4, 0.6)
OLD_SPAM = fresh(samples.spam(400), age=86400)
LONGEST_TIMER = 2.1
"""Of those that the add-on sets for mail in an inbox."""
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
            return condition()

        return wait_until(met)

    def folders(self, raw):
        """Where the server has this message."""
        return [name for name in self.box.folders() for held in self.box.contents(name) if held == crlf(raw)]

    def lands(self, raw, folder):
        self.until(lambda: self.folders(raw) == [folder])

    def flags(self, raw, folder):
        return next(held.flags for held in self.box.messages(folder) if held.raw == crlf(raw))

    def uid(self, raw, folder="INBOX"):
        return next(held.uid for held in self.box.messages(folder) if held.raw == crlf(raw))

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
        """Let the add-on finish all that it might still do, however slowly it runs.

        It works in order, so after one delivery its timers have been set, and after the next they have run.
        """
        self.deliver(ham())
        time.sleep(LONGEST_TIMER)
        self.deliver(ham())

    def job(self, words):
        wait_until(lambda: words in self.thunderbird.page("job"))
        self.thunderbird.page("job", "document.getElementById('no').click()")
        wait_until(lambda: words not in self.thunderbird.page("job"))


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
            ("imap", server.starttls_port, box.account.user, {"using_subscription": False}),
            ("pop3", pop_port, pop.account.user, {"spamLevel": 0, "purgeSpam": True}),
            ("imap", limited.starttls_port, bare.account.user, {"spamLevel": 0}),
        ]
        with Thunderbird(accounts, home) as thunderbird:
            thunderbird.install()
            link = Link(spam_filter.store)
            world = World(thunderbird=thunderbird, box=box, pop=pop, bare=bare, filter=spam_filter, link=link)
            wait_until(link.connected)
            world.until(
                lambda: (
                    thunderbird.mail() and all(map(link.accounts()[0].named, ("Archive", "Junk", "Lists")))
                )
            )
            account = link.accounts()[0]
            folders = map(account.named, ("Archive", "Junk"))
            lessons = {account.key: {folder.id: folder.suggested for folder in folders}}

            def trained():
                """The add-on cannot wait for ever for a folder to be listed, so a person would train again."""
                link.request_training(lessons)
                wait_until(lambda: link.training().finished)
                return min(spam_filter.store.examples.counts()) >= 60

            wait_until(trained)
            yield world
            assert thunderbird.errors() == []


@pytest.fixture(autouse=True)
def _show_logs(world):
    """pytest shows this when a check fails."""
    yield
    print(
        (world.thunderbird.folder / "log").read_text(errors="replace")[-4000:],
        *world.thunderbird.notices(),
        sep="\n",
    )
    for one in Decisions(world.filter.store.db).log(10):
        print(one.subject, one.front_end, one.summary, one.reason, sep=" | ")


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
    world.thunderbird.run(RULE, "7777", "Lists", "InboxRule")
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
    world.until(lambda: world.flags(bad, "Junk") == {"Junk"})
    assert r"\Seen" not in world.flags(good, "INBOX")
    assert world.filter.store.examples.counts() == before


def test_spam_is_marked_on_the_server_however_busy_the_connection(world):
    raws = [spam() for _ in range(12)]
    for raw in raws:
        world.box.deliver(raw)
        world.thunderbird.fetch()
    for raw in raws:
        world.lands(raw, "Junk")
        world.until(lambda raw=raw: world.flags(raw, "Junk") == {"Junk"})


def test_any_bytes_arrive_unchanged_and_markup_stays_text(world):
    markup = "<img src=x onerror=alert(1)><b>prize</b>"
    raw = spam().replace(b"Subject: ", f"Subject: {markup} ".encode()) + bytes(range(128, 256)) + b"\n"
    raw += f'{markup} https://deals.example/"><script>\n'.encode() + b"jackpot casino\n" * 8000
    world.lands(world.deliver(raw), "Junk")
    assert world.filter.store.messages.get(Message(raw).identity).raw.endswith(Message(raw).raw[-40_000:])
    world.thunderbird.select([subject(raw)], "Junk")
    world.thunderbird.click(VERDICT)
    wait_until(lambda: "Found in" in world.thunderbird.page("panel"))
    assert (
        world.thunderbird.page("panel", "document.querySelectorAll('td :not(.bar), #notes p *').length") == 0
    )
    world.thunderbird.page("panel", "content.close()")
    wait_until(lambda: not world.thunderbird.page("panel"))


def test_mail_marked_unread_and_mail_rescued_elsewhere_stay(world):
    thunderbird, read, rescued = world.thunderbird, spam(), spam()
    world.box.deliver(read, flags=[r"\Seen"])
    world.box.deliver(rescued, "Junk")  # by the provider's filter
    wait_until(lambda: thunderbird.fetch("Junk") or subject(rescued) in thunderbird.mail("Junk"))
    thunderbird.select([subject(read)])
    thunderbird.command("cmd_markAsUnread")
    world.drain()
    world.box.move([world.uid(rescued, "Junk")], "Junk", "INBOX")
    world.until(lambda: subject(rescued) in thunderbird.mail())
    thunderbird.kill_host()  # the next one catches up
    world.drain()
    assert list(map(world.folders, (read, rescued))) == [["INBOX"], ["INBOX"]]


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
    wait_until(lambda: thunderbird.verdict() == f"Spam · {judgement.score:.3f}")
    thunderbird.click(VERDICT)
    wait_until(lambda: evidence.clues[0].text in thunderbird.page("panel"))
    thunderbird.page("panel", "document.getElementById('ham').click()")
    world.lands(raw, "INBOX")
    assert world.label(raw) is Label.HAM
    thunderbird.kill_host()
    world.drain()
    assert world.folders(raw) == ["INBOX"]
    world.until(lambda: "Junk" not in world.flags(raw, "INBOX"))


def test_thunderbirds_junk_button_teaches_both_ways(world):
    raw = world.deliver(ham())
    world.thunderbird.select([subject(raw)])
    world.drain()  # while mail is arriving, a change may be the work of Thunderbird's filter
    world.thunderbird.click("pane.messageBrowser.contentDocument.getElementById('hdrJunkButton')")
    wait_until(lambda: world.label(raw) is Label.SPAM)
    world.thunderbird.command("cmd_markAsNotJunk")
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
    thunderbird.command("cmd_recalculateJunkScore")
    wait_until(lambda: thunderbird.mail("Archive")[subject(asked[0])]["junk"] == "100")
    world.drain()
    assert list(map(world.label, asked)) == [None, None]
    thunderbird.run("MailServices.junk.resetTrainingData()")


def test_a_rule_that_junks_the_selected_message_among_others_teaches_nothing(world):
    raws = [fresh(samples.spam(number)) for number in (88881, 88882)]
    world.box.seed(raws, "Archive", [r"\Seen"])
    world.thunderbird.select([subject(raws[0])], "Archive")
    world.thunderbird.run(RULE, "8888", "Junk", "Manual")
    world.thunderbird.command("cmd_applyFilters")
    for raw in raws:
        world.lands(raw, "Junk")
    world.drain()
    assert list(map(world.label, raws)) == [None, None]


def test_a_junk_keyword_from_another_client_teaches_nothing_though_the_message_is_selected(world):
    raw = world.deliver(ham())
    world.thunderbird.select([subject(raw)])
    world.drain()
    world.box.flag([world.uid(raw)], "NonJunk", on=False)
    world.box.flag([world.uid(raw)], "Junk")
    world.until(lambda: world.thunderbird.mail()[subject(raw)]["junk"] == "100")
    world.drain()
    assert world.label(raw) is None


def test_dragging_to_junk_teaches(world):
    raw = world.deliver(ham())
    world.thunderbird.select([subject(raw)])
    world.drain()
    world.thunderbird.command("cmd_moveMessage", "folder('Junk')")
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
    before = world.filter.store.examples.counts()
    thunderbird.folder_menu("Inbox", "Train as Spam")
    world.job("Learn all of it as spam?")
    world.job("Stopped")
    assert world.filter.store.examples.counts() == before


def test_pop_mail_is_sorted_too(world):
    world.filter.train([(ham(), Label.HAM) for _ in range(5)], account=world.pop.account.user)
    good, bad = ham(), spam()
    world.pop.seed([good, bad])
    world.thunderbird.fetch(account=2)
    wait_until(lambda: subject(bad) in world.thunderbird.mail("Junk", 2))
    wait_until(lambda: list(world.thunderbird.mail("Inbox", 2)) == [subject(good)])
    assert world.story(bad)[0].action is Action.JUNK


def test_a_junk_folder_is_made_under_inbox_beside_one_that_is_not_subscribed_to(world):
    world.filter.train([(ham(), Label.HAM) for _ in range(5)], account=world.bare.account.user)
    world.bare.create("Junk")
    world.bare.deliver(raw := spam())
    wait_until(lambda: world.thunderbird.fetch(account=3) or world.bare.contents("Spam") == [crlf(raw)])
    wait_until(lambda: not world.bare.count("INBOX"))
    assert "Junk Mail" not in world.bare


def test_the_options_page_shows_the_state_and_chooses_accounts(world):
    thunderbird = world.thunderbird
    thunderbird.open_options()
    text = wait_until(lambda: "Connected" in (text := thunderbird.page("options")) and text)
    assert "{} good and {} spam".format(*world.filter.store.examples.counts()) in text
    assert f"own junk filter is on for {world.box.account.user}" in text
    assert f"own junk filter is on for {world.pop.account.user}" not in text
    assert "POP mail may be the only copy" in text
    assert sum("POP mail may be the only copy" in notice for notice in thunderbird.notices()) == 1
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
        world.thunderbird.host()
        world.box.deliver(raw)
        world.thunderbird.fetch()
        time.sleep(0.1 * raws.index(raw))  # to vary where it is struck: any moment must do
        world.thunderbird.kill_host()
        world.lands(raw, "Junk")
    world.drain()
    assert [[(one.action, one.state) for one in world.story(raw)] for raw in raws] == [
        [(Action.JUNK, State.DONE)]
    ] * 6


def test_an_outdated_host_is_named(world):
    thunderbird, home = world.thunderbird, world.filter.store.home
    (home / "thunderbird" / "host").write_text(OUTDATED)
    thunderbird.kill_host()
    thunderbird.open_options()
    wait_until(lambda: "upgrade spamtrainer" in thunderbird.page("options"))
    thunderbird.spamtrainer("thunderbird", "install")
    wait_until(lambda: "Connected" in thunderbird.page("options"))
    thunderbird.run("tabmail.closeOtherTabs(0)")


def test_without_a_host_mail_is_left_alone_and_then_caught_up(world):
    thunderbird, raw = world.thunderbird, spam()
    thunderbird.spamtrainer("thunderbird", "uninstall")
    thunderbird.kill_host()
    wait_until(lambda: thunderbird.run(f"return {BUTTON}.getAttribute('badge')") == "!")
    wait_until(lambda: "spamtrainer is missing" in thunderbird.notices()[-1])
    world.box.deliver(raw)
    world.until(lambda: subject(raw) in thunderbird.mail())
    thunderbird.click(BUTTON)
    wait_until(lambda: "spamtrainer thunderbird install" in thunderbird.page("options"))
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
