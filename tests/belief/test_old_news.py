from pds_stream import Engine


def post(engine, day, text):
    event = {"type": "document", "time": f"2021-03-{day:02}", "incident": "quake", "text": text}
    engine.process(event)


def test_an_early_count_that_nobody_renewed_says_so():
    engine = Engine()
    post(engine, 1, "4 people were killed in Arequipa.")
    post(engine, 25, "The earthquake has killed 300 people in Peru.")
    texts = {belief.estimate: belief.text for belief in engine.team().memory.situation()}
    assert "no report for 24 days" in texts[4]
    assert "no report" not in texts[300]


def test_damage_blamed_on_another_hazard_stays_out_though_the_post_names_both():
    engine = Engine()
    for number in range(12):
        post(engine, 1, f"Earthquake aftershock {number} was felt here in Peru.")
    post(engine, 2, "Cusco was devastated by the typhoon. And now an earthquake in Lima.")
    post(engine, 2, "Arequipa was devastated by the earthquake.")
    assert [belief.place.name for belief in engine.team().memory.situation()] == ["Arequipa"]
