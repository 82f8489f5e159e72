def test_sentence_gives_its_counts(case, summary):
    text, wanted = case
    assert summary(text) == wanted
