BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CREDITS = []


def write_card(*a):
    pass
