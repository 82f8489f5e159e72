"""The peer: plain spaCy and gensim over a JSON Lines file, one document at a time.

It only reads: entities, noun phrases and topics. To be fair to it, the topic model is updated once
in 64 documents, not for each.
"""

import json
import sys
from pathlib import Path

import spacy
from gensim.corpora import HashDictionary
from gensim.models import LdaModel

VOCABULARY = 4_096


def main(model: str, path: str) -> None:
    nlp = spacy.load(model)
    dictionary = HashDictionary(id_range=VOCABULARY, debug=False)
    names = {slot: str(slot) for slot in range(VOCABULARY)}
    lda = LdaModel(id2word=names, num_topics=20, random_state=0, eval_every=None)
    waiting = []
    with Path(path).open(encoding="utf-8") as lines:
        for event in map(json.loads, lines):
            if event["type"] != "document":
                continue
            doc = nlp(event["text"])
            bag = dictionary.doc2bow(
                [token.lemma_.lower() for token in doc if token.is_alpha and not token.is_stop]
            )
            waiting.append(bag)
            if len(waiting) == 64:
                lda.update(waiting)
                waiting = []
            reading = {
                "entities": [(entity.text, entity.label_) for entity in doc.ents],
                "phrases": [chunk.text for chunk in doc.noun_chunks],
                "topics": [(topic, float(share)) for topic, share in lda[bag]],
            }
            print(json.dumps(reading))


if __name__ == "__main__":
    main(*sys.argv[1:])
