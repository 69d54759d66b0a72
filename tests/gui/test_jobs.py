import os
import threading

from spamtrainer.gui.jobs import Latest
from tests.gui import chores
from tests.gui.driving import click, shown_text, until


def test_work_runs_elsewhere_and_its_answer_comes_on_the_gui_thread(session):
    answers = []
    session.jobs.in_process("", chores.process_id).then(
        lambda pid: answers.append((pid, threading.current_thread()))
    )
    [(pid, thread)] = until(lambda: answers)
    assert pid != os.getpid()
    assert thread is threading.main_thread()


def test_the_status_bar_shows_progress_and_cancels(trained, window):
    answers = []
    job = window.session.jobs.in_process("Counting", chores.count_for_ever).then(answers.append)
    until(lambda: " of 10" in shown_text(window.status))
    click(window.status, "Cancel")
    until(lambda: job not in window.session.jobs.running)
    assert not answers
    assert window.errors.isHidden()


def test_a_process_that_dies_or_fails_gives_one_sentence(trained, window):
    window.session.jobs.in_process("", chores.die)
    until(lambda: "stopped unexpectedly" in shown_text(window.errors))
    window.session.jobs.in_process("", chores.refuse)
    until(lambda: shown_text(window.errors) == "No: try another way.")


def test_only_the_latest_answer_is_delivered(session, settle):
    latest, answers = Latest(), []
    for number in range(5):
        latest(session.read(lambda _, number=number: number)).then(answers.append)
    settle()
    assert answers == [4]
