"""The texts that a corpus keeps though they are not labelled."""

import csv

from textcat.corpus.read import read_corpus


def test_blank_rows_are_kept_apart(write):
    rows = "title,text,label\nOil,it fell,a\nGas,it rose,\nTin,it held,n/a\n,,n/a\n"
    corpus = read_corpus(write("a.csv", rows))
    assert list(corpus.texts) == ["Oil\nit fell"]
    assert list(corpus.unlabelled) == ["Gas\nit rose", "Tin\nit held"]
    assert corpus.text_columns == ("title", "text")


def test_the_test_part_is_never_among_them(write):
    rows = [f"{side} {n},{label},{side}" for side in ("train", "dev", "test")
            for n, label in enumerate(["a", "", "n/a"])]  # fmt: skip
    corpus = read_corpus(write("a.csv", "\n".join(["text,label,split", *rows])))
    expected = ["dev 1", "dev 2", "train 1", "train 2"]
    assert sorted(corpus.unlabelled) == sorted(corpus.training_part().unlabelled) == expected
    assert not corpus.test_part().unlabelled


def test_nor_is_a_test_file_with_no_labels(write):
    write("d/train.csv", "text,label\noil fell,a\ngas rose,\n")
    write("d/valid.csv", "text,label\ntin fell,a\ntin rose,\n")
    corpus = read_corpus(write("d/test.csv", "text,label\ngold rose,\n").parent)
    assert list(corpus.unlabelled) == ["gas rose"]
    assert list(corpus.test_part().texts) == ["tin fell"]


def test_reuters_gives_training_stories_with_no_topic(write):
    story = '<REUTERS LEWISSPLIT="{}"><TOPICS>{}</TOPICS><TEXT><BODY>{}</BODY></TEXT></REUTERS>'
    stories = [("TRAIN", "<D>a</D>", "w"), ("TRAIN", "", "x"), ("TEST", "", "y"), ("NOT", "", "z")]
    path = write("a.sgm", "".join(story.format(*parts) for parts in stories))
    assert list(read_corpus(path).unlabelled) == ["x"]


def test_untouched_rows_give_their_texts_once_and_no_labels(textcat, write, tmp_path):
    rows = "text,label\n" + "oil fell,a\ngas rose,b\n" * 5 + "tin held,\nzinc held,\n"
    old, new = write("a.csv", rows), write("b.csv", "text\noil fell\ntin held\nzinc held\noil up\n")
    model, out = tmp_path / "m.textcat", tmp_path / "out.csv"
    textcat("train", old, "-m", model, "--preset", "fast")
    textcat("label", new, "-m", model, "-o", out)
    table = list(csv.reader(out.read_text("utf-8-sig").splitlines()))
    table[2][table[0].index("labels")] = "metal"
    with out.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table)
    corpus = read_corpus(old, out)
    assert list(corpus.unlabelled) == ["zinc held", "oil up"]
    assert (len(corpus), corpus.labels[-1]) == (11, ("metal",))
