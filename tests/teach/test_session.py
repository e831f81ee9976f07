"""A session with no server and no background: its models are trained when a test says so."""

import csv
import json
from contextlib import ExitStack, closing

import numpy as np
import pytest

from textcat import Categorizer, read_corpus
from textcat.corpus.review_table import text_hash
from textcat.errors import TextcatError
from textcat.jobs.teach import views
from textcat.jobs.teach.job import TeachJob, TeachRequest
from textcat.jobs.teach.log import AnswerLog
from textcat.progress import no_progress
from textcat.training.estimate import f1_interval


@pytest.fixture
def start(inbox):
    """Each start ends the one before."""
    with ExitStack() as stack:

        def begin(source="inbox.csv", topics="topics.txt"):
            stack.close()
            folder = inbox.folder
            paths = folder / "model.textcat", topics and folder / topics, folder / "answers.jsonl"
            log = stack.enter_context(closing(AnswerLog(paths[2])))
            return TeachJob(TeachRequest([folder / source], *paths), log, print, no_progress)

        yield begin


def test_every_fifth_question_is_random_and_shows_no_suggestion(inbox, start):
    inbox.answered(30)
    job, shown = start(), []
    job.trainer.train_quick()
    for _ in range(10):
        shown.append(views.question_view(job.trainer, job.session.next("a")))
        job.session.answer(shown[-1]["hash"], [], "ann", shown[-1]["asked"])
    assert [view["asked"] for view in shown] == (["chosen"] * 4 + ["random"]) * 2
    assert [bool(view["suggestions"]) for view in shown] == ([True] * 4 + [False]) * 2
    assert job.session.next("a", only_random=True).asked == "random"


def test_two_browsers_get_different_documents_and_no_near_copies(inbox, start):
    texts = [f"{text} {text[::-1]}" for text in list(inbox.truth)[:20]]
    copies = [text + end for text in texts for end in ("", " cheers", " sent from my phone")]
    (inbox.folder / "inbox.csv").write_text("\n".join(["text", *copies]))
    session = start().session
    session.chooser.find_copies()
    questions = [session.next(f"browser {number}") for number in range(20)]
    assert session.next("browser 3") == questions[3]
    assert len({session.document(one.hash).text[:60] for one in questions}) == 20


def test_a_topic_with_no_example_is_sought(inbox, start):
    inbox.answered(120)
    with (inbox.folder / "inbox.csv").open("a") as file:
        file.writelines(f"\nx{n},late parcel courier {n * 'x'} warranty" for n in range(1, 4))
    job = start()
    job.session.add_topic("warranty")
    job.trainer.train_quick()
    doubts = job.session.doubts
    assert doubts.sought_in(doubts.sought_places[0]) == ["warranty"]
    places, random = job.session.open_places(), np.random.default_rng(0)
    [first, *_] = job.session.chooser.hard(doubts, places, 10, random)
    assert "warranty" in job.session.pile.texts[first]


def test_topic_changes_reach_the_answers_file_and_the_next_start(inbox, start):
    inbox.answered(8)
    session = start().session
    session.merge_topic("login", "billing")
    session.rename_topic("billing", "money, and so on")
    session.rename_topic("gifts", "Gifts")
    session.add_topic("unused", "nothing has it yet")
    with pytest.raises(TextcatError, match="already a topic 'delivery'"):
        session.add_topic(" DELIVERY ")
    with pytest.raises(TextcatError, match="into itself"):
        session.merge_topic("login", "billing")
    corpus = read_corpus(inbox.folder / "answers.jsonl")
    assert (len(corpus), corpus.label_names) == (8, ("delivery", "gifts", "money, and so on"))
    session = start().session
    names = {topic["name"] for topic in views.topics_view(session)}
    assert names == {"delivery", "Gifts", "money, and so on", "unused"}
    assert session.rename_topic("money, and so on", "billing") == "billing"
    assert session.examples()["billing"] == 4


def test_a_partly_tagged_table_gives_its_labels(inbox, start):
    rows = [f"{text},{topic * (n < 40)}" for n, (text, topic) in enumerate(inbox.truth.items())]
    (inbox.folder / "tagged.csv").write_text("\n".join(["text,category", *rows]))
    job = start("tagged.csv", topics=None)
    assert (job.status()["answers"], len(job.session.topics.names)) == (40, 4)
    rows = list(csv.DictReader(job.spreadsheet(".csv", 0.9).decode("utf-8-sig").splitlines()))
    # No random question has measured the model, so it vouches for nothing.
    assert [row["status"] for row in rows] == ["ok"] * 40 + ["review"] * 360
    assert start("tagged.csv", topics=None).file.path.name == "model.textcat"


def test_answers_outlast_their_documents_and_are_no_documents(inbox, start):
    inbox.answered(24)
    (inbox.folder / "inbox.csv").unlink()
    (inbox.folder / "new.txt").write_text("my password is locked")
    start(".").trainer.train_full()
    job = start(".")
    assert (list(job.session.pile.ids), job.file.path.name) == (["new.txt"], "model.textcat")
    assert len(job.status()["curve"]) == 1
    job.session.answer(text_hash(next(iter(inbox.truth))), None, "ann")
    assert job.status()["answers"] == 23


def test_an_early_model_is_graded_by_the_later_random_questions(inbox, start):
    """It had not heard of a quarter of the pile, and no random question had been asked."""
    rows = [(text, topic) for text, topic in list(inbox.truth.items())[:32] if topic != "gifts"]
    job = start()
    for text, topic in rows:
        job.session.answer(text_hash(text), [topic], "ann")
    job.trainer.train_full()
    assert job.status()["curve"] == []
    job.session.add_topic("gifts")
    for _ in range(60):
        digest, asked = job.session.next("a")
        job.session.answer(digest, [inbox.truth[job.session.document(digest).text]], "ann", asked)
    model = job.trainer.train_full().model
    (first, early, *_), (last, now, *_) = job.status()["curve"]
    assert (first, last, now) == (24, 84, model.about["held_out"]["micro_f1"])
    assert 0.55 < early < 0.88 < now


def test_a_pile_is_unlabelled_though_one_message_is_a_topics_name(inbox, textcat):
    (inbox.folder / "pile.csv").write_text("\n".join(["text", *inbox.truth, "billing"]))
    words = "train", "pile.csv", "--topics", "topics.txt", "--preset", "fast"
    assert "from their names" in textcat(*words, cwd=inbox.folder).stdout


def test_the_estimate_and_precision_rest_on_random_answers_alone(inbox, textcat):
    """The chosen answers are noise, so counting them would ruin both."""
    texts, topics = list(inbox.truth), sorted(set(inbox.truth.values()))
    rows = [{"text": text, "labels": [inbox.truth[text]], "asked": "random"} for text in texts[:90]]
    hard = [f"unclear note {number * 7919}" for number in range(120)]
    rows += [
        {"text": it, "labels": [topics[n % 4]], "asked": "chosen"} for n, it in enumerate(hard)
    ]
    (path := inbox.folder / "mine.jsonl").write_text("\n".join(map(json.dumps, rows)))
    printed = textcat("train", path, "--preset", "fast", cwd=inbox.folder).stdout
    assert "on 90 documents" in printed and "leaves out 120 answers" in printed
    model = Categorizer.load(inbox.folder / "model.textcat")
    low, high = model.about["held_out"]["micro_f1_interval"]
    assert 0.85 < low < model.about["held_out"]["micro_f1"] <= high + 1e-9
    assert f"between {low:.3f} and {high:.3f}" in printed
    assert model.model.precision_curves.topics.reach(0.9)[1] > 0.9


@pytest.mark.parametrize(("rate", "count"), [(0.6, 100), (0.9, 30), (0.97, 60)])
def test_the_interval_holds_the_true_figure(rate, count):
    """A document's topics are right or wrong together, which a count of topics would miss."""
    random, held = np.random.default_rng(0), 0
    for _ in range(400):
        sizes = random.integers(1, 5, count)
        low, high = f1_interval(sizes * (random.random(count) < rate), 2 * sizes)
        held += low <= rate <= high
    assert 0.88 < held / 400 < 1
