"""Other spam filters, as Debian packages them, each on a scratch database and with no network."""

import json
import subprocess
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory


def _run(command, raw):
    return subprocess.run(command, input=raw, capture_output=True, check=False).stdout.decode("latin-1")


@contextmanager
def bogofilter(folder):
    """Every message is trained."""
    command = ["bogofilter", "--no-config-file", "--bogofilter-dir", folder]

    def score(raw):
        return float(_run([*command, "-TT"], raw) or 0.5)  # it says nothing until it has a database

    yield score, lambda raw, spam: _run([*command, "-s" if spam else "-n"], raw)


@contextmanager
def spamprobe(folder):
    """Its own commands decide which messages are worth training."""
    command = ["spamprobe", "-c", "-d", folder]

    def score(raw):
        return float([*_run([*command, "score"], raw).split()[1:], 0.5][0])

    yield score, lambda raw, spam: _run([*command, "train-spam" if spam else "train-good"], raw)


@contextmanager
def crm114(folder):
    """OSBF on the first 16 kB, trained unless it was right by 10 pR."""
    files = {spam: f"{folder}/{spam}.cfc" for spam in (True, False)}

    def crm(verb, target, raw):
        program = f"isolate (:out:); {{ {verb} <osbf unique microgroom> {target} /[[:graph:]]+/ }}; output /:*:out:/"
        return _run(["crm", f"-{{ {program} }}"], raw[: 16 * 1024])

    def score(raw):
        return float(
            crm("classify", f"({files[True]} | {files[False]}) (:out:)", raw).split("pR:")[1].split()[0]
        )

    def train(raw, spam):
        if (score(raw) if spam else -score(raw)) < 10:
            crm("learn", f"({files[spam]})", raw)

    for file in files.values():
        crm("learn", f"({file})", b"")
    yield score, train


_BAYES_ONLY = """
loadplugin Mail::SpamAssassin::Plugin::Check
loadplugin Mail::SpamAssassin::Plugin::Bayes
include /usr/share/spamassassin/20_aux_tlds.cf
bayes_path {}/bayes
bayes_min_ham_num 1
bayes_min_spam_num 1
bayes_auto_learn 0
bayes_auto_expire 0
dns_available no
body ANY_BAYES eval:check_bayes('0', '1')
"""
_ANSWERING = r"""
use Mail::SpamAssassin;
my $filter = Mail::SpamAssassin->new({
    rules_filename => $ARGV[0], site_rules_filename => $ARGV[1], userprefs_filename => "$ARGV[1]/none",
    local_tests_only => 1, dont_copy_prefs => 1});
$filter->init(0);
STDOUT->autoflush;
while (my ($request, $size) = split ' ', <STDIN> // '') {
    read STDIN, my $raw, $size;
    my $mail = $filter->parse($raw);
    my $result = $request eq 'score' ? $filter->check($mail) : $filter->learn($mail, undef, $request eq 'spam');
    printf "%.17g\n", $result->{bayes_score} // 0.5;
    $_->finish for $result, $mail;
}
"""


@contextmanager
def spamassassin(folder):
    """Its Bayes classifier with no rules, in one Perl process, since each start takes a second."""
    rules = Path(folder, "bayes.cf")
    rules.write_text(_BAYES_ONLY.format(folder))
    Path(folder, "site").mkdir()
    command = ["perl", "-e", _ANSWERING, rules, Path(folder, "site")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as perl:

        def ask(request, raw):
            perl.stdin.write(b"%b %d\n%b" % (request, len(raw), raw))
            perl.stdin.flush()
            return float(perl.stdout.readline())

        yield lambda raw: ask(b"score", raw), lambda raw, spam: ask(b"spam" if spam else b"ham", raw)


PEERS = {"bogofilter": bogofilter, "spamassassin": spamassassin, "crm114": crm114, "spamprobe": spamprobe}


def scores(peer, training, tests, *, learning, cache=None):
    """Train, then score the tests, and with `learning` train on each once scored. Mail is (bytes, is spam).

    Peers take minutes, so `cache` may name a folder for their results.
    """
    digest = sha256(repr((training, tests, learning)).encode()).hexdigest()[:16]
    file = cache and cache / f"{peer}-{digest}.json"
    if file and file.exists():
        return json.loads(file.read_text())
    found = []
    with TemporaryDirectory() as folder, PEERS[peer](folder) as (score, train):
        for raw, spam in training:
            train(raw, spam)
        for raw, spam in tests:
            found.append(score(raw))
            if learning:
                train(raw, spam)
    if file:
        cache.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(found))
    return found
