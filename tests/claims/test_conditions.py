def test_sentence_gives_its_conditions(case, summary):
    text, wanted = case
    assert summary(text, counts=False) == wanted
